#include "runtime/engine/driver/pass_order.h"
#include "tests/engine/toy_dialect.h"

#include <gmock/gmock.h>

namespace rulec::toy {
namespace {

using DriverTest = EngineTest;
using Strings = std::vector<std::string>;

Rule turn(std::string name, Name from, Name to) {
  return rule(std::move(name), from, [to](MatchContext& cx, Node& root) {
    return replace(cx, root, stage(cx, to, {root.operand(0)}));
  });
}

/// Takes two rounds of the queue to replace an `Id` by its operand, so that other nodes have had their turn.
std::vector<Rule> withSlowRemoval(Rule rule) {
  Rule second = dropIdentity();
  second.info.triggers = {{scale, 1}};
  return {turn("first", id, scale), std::move(second), std::move(rule)};
}

TEST_F(DriverTest, AChangeReachesARootAtAnyDepth) {
  constexpr int depth = 70;
  Value* chain = op("", id, {x});
  for (int i = 0; i < depth; ++i)
    chain = op("", neg, {chain});
  graph.setOutputs({op("y", relu, {chain})});
  Rule deep = rule("deep", relu, [&](MatchContext& cx, Node& root) {
    const Value* value = root.operand(0);
    for (int i = 0; i < depth && value != x; ++i)
      value = value->producer()->operand(0);
    return value == x && replace(cx, root, stage(cx, relu, {x}));
  });
  deep.info.triggers.push_back({neg, ~uint64_t{1}});
  EXPECT_EQ(run(Rules(withSlowRemoval(deep))), "y = Relu(x); return y");
}

TEST_F(DriverTest, ARefinedTypeTravelsThroughSubgraphs) {
  Value* hidden = op("h", hide, {x});
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("t", neg, {hidden}, &inner)});
  graph.setOutputs({op("y", relu, {op("n", neg, {ifNode("i", x, inner)})})});
  const Rule typed = rule("typed", relu, [&](MatchContext& cx, Node& root) {
    return root.operand(0)->type.hasRank && replace(cx, root, x);
  });
  EXPECT_EQ(run(Rules({turn("reveal", hide, neg), typed})), "y = Id(x); return y");
}

TEST_F(DriverTest, LosingAReaderWakesTheRulesThatCare) {
  Value* shared = op("t", neg, {x});
  Value* y = op("y", relu, {shared});
  graph.setOutputs({y, op("z", hide, {shared})});
  Rule exclusive = rule("exclusive", relu, [&](MatchContext& cx, Node& root) {
    return root.operand(0) == shared && shared->useCount() == 1 && replace(cx, root, stage(cx, relu, {x}));
  });
  exclusive.info.triggers.push_back({neg, 2});
  const Rule detach =
      rule("detach", hide, [&](MatchContext& cx, Node& root) { return replace(cx, root, x); });
  EXPECT_EQ(run(Rules({exclusive, detach})), "y = Relu(x); z = Id(x); return y, z");
}

TEST_F(DriverTest, CountingUsesVisitsManyReadersOnlyAFewTimes) {
  constexpr size_t count = 20'000;
  std::vector<Value*> readers;
  readers.reserve(count);
  for (size_t i = 0; i < count; ++i)
    readers.push_back(op("", relu, {x}));
  // The chain is eaten from its end, one link in each round of the queue, and each link reads `x`.
  Value* chain = x;
  for (size_t i = 0; i < count; ++i)
    chain = op("", add, {chain, x});
  graph.setOutputs({op("y", join, readers), op("z", hide, {chain})});

  const Rule shorten = rule("shorten", hide, [&](MatchContext& cx, Node& root) {
    return root.operand(0) != x &&
           replace(cx, root, stage(cx, hide, {root.operand(0)->producer()->operand(0)}));
  });
  size_t tries = 0;
  Rule counting = rule("counting", relu, [&](MatchContext& cx, Node& root) {
    ++tries;
    return x->useCount() == count + 1 && replace(cx, root, stage(cx, neg, {x}));
  });
  counting.info.questions = Questions::Producers;
  run(Rules({shorten, counting}));
  EXPECT_EQ(fired.size(), 2 * count);
  EXPECT_EQ(tries, 2 * count);
}

TEST_F(DriverTest, ManyEqualNodesMergeInOneRewriteEach) {
  std::vector<Value*> copies(100'000);
  for (Value*& copy : copies)
    copy = op("", relu, {x});
  graph.setOutputs({op("y", join, copies)});
  run(Rules({mergeDuplicates(relu)}));
  EXPECT_EQ(model.opCount(), 2U);
  EXPECT_EQ(fired.size(), copies.size() - 1);
}

TEST_F(DriverTest, ARootBlockedByACycleGetsAnotherTry) {
  Value* a = op("a", relu, {x});
  Value* far = op("far", neg, {op("h", hide, {op("n", neg, {a})})});
  graph.setOutputs({op("y", join, {a, a, far})});
  const Rule blocked =
      rule("blocked", relu, [&](MatchContext& cx, Node& root) { return replace(cx, root, far); });
  // `a` keeps its readers, so nothing but the retry can wake it.
  const Rule cut = rule("cut", hide, [&](MatchContext& cx, Node& root) { return replace(cx, root, x); });
  op("p", print, {far->producer()->operand(0)->producer()->operand(0)});
  run(Rules({blocked, cut}));
  EXPECT_EQ(fired, (Strings{"cut", "blocked"}));
  EXPECT_EQ(rejections.size(), 1U);
}

TEST_F(DriverTest, TheBudgetNamesOnlyTheRulesThatUndoEachOther) {
  Value* chain = op("", id, {x});
  for (int i = 0; i < 500; ++i)
    chain = op("", relu, {chain});
  graph.setOutputs({chain});
  EXPECT_THAT(run(Rules({dropIdentity(), turn("there", relu, neg), turn("back", neg, relu)})),
              testing::HasSubstr("rewrites, 'there' (toy.rules:2), 'back' (toy.rules:3) still fire"));
}

TEST_F(DriverTest, TheBudgetStopsANodeThatKeepsDoubling) {
  graph.setOutputs({op("y", join, {x})});
  const Rule twice = rule("twice", join, [&](MatchContext& cx, Node& root) {
    return replace(cx, root, stage(cx, join, std::vector(2 * root.operands().size(), x)));
  });
  EXPECT_EQ(run(Rules({twice})),
            "pass 'default' does not settle: after 20 rewrites, 'twice' (toy.rules:1) still fires; "
            "if that is meant, --limit rewrites=N raises the limit (in C++ and Python, the option 'limits')");
}

TEST_F(DriverTest, AVetoLeavesTheGraphAlone) {
  struct Veto : Observer {
    bool allow(const RewriteEvent&) override { return false; }
  } veto;
  graph.setOutputs({op("y", relu, {x})});
  RunOptions options;
  options.observer = &veto;
  EXPECT_EQ(run(Rules({turn("r", relu, neg)}), options), "y = Relu(x); return y");
}

TEST_F(DriverTest, ADeclaredOpGetsItsTypeAndItsDomain) {
  const Name custom("my.Op");
  const Value* existing = op("e", custom, {x});
  graph.setOutputs({op("y", relu, {x})});
  Rules rules({turn("r", relu, custom)});
  OpSchema& schema = rules.declaredOps.emplace_back(*dialect().versionsOf(relu)[0]);
  schema.name = custom;
  schema.domain = Name("my");
  schema.isDeclared = true;
  schema.results[0].dtypeOfOperand = schema.results[0].shapeOfOperand = 0;
  EXPECT_EQ(run(rules), "e = my.Op(x); y = my.Op(x); return y");
  EXPECT_EQ(existing->type, x->type);
  EXPECT_EQ(graph.opsets().versionOf(schema.domain), 1);
}

TEST_F(DriverTest, RulesAreTriedByPassThenRank) {
  graph.setOutputs({op("y", relu, {x})});
  std::string tried;
  const auto probe = [&](char name, unsigned pass, int64_t priority, unsigned opCount) {
    Rule made = rule({name}, relu, [&tried, name](MatchContext&, Node&) {
      tried += name;
      return false;
    });
    made.info.pass = pass;
    made.info.priority = priority;
    made.info.opCount = opCount;
    return made;
  };
  const Rules rules({probe('a', 0, 0, 1), probe('b', 0, 0, 1), probe('c', 0, 0, 2), probe('d', 0, 1, 1),
                     probe('e', 1, 0, 1), probe('f', 2, 0, 1)},
                    {{"default", false, {}, {}, {}},
                     {"early", false, {}, {"default"}, {}},
                     {"extra", true, {}, {}, {"early"}}});
  const auto order = [&](Strings enable, Strings disable, const RuleInfo* only = nullptr) {
    run(rules, {std::move(enable), std::move(disable), only, nullptr});
    return std::exchange(tried, {});
  };
  EXPECT_EQ(order({}, {}), "edcab");
  EXPECT_EQ(order({"extra"}, {"c"}), "edabef");
  EXPECT_EQ(order({"a", "b"}, {"default", "b", "unknown"}), "ea");
  EXPECT_EQ(order({}, {}, &rules.rules[5]), "f");
}

std::string orderOf(llvm::ArrayRef<PassInfo> passes) {
  llvm::Expected<std::vector<PassInfo>> ordered = orderPasses(passes);
  if (!ordered)
    return llvm::toString(ordered.takeError());
  std::string names;
  for (const PassInfo& pass : *ordered)
    names += pass.name + (pass.isOptional ? "? " : " ");
  return names;
}

TEST(PassOrderTest, PassesMergeAndTiesGoByName) {
  EXPECT_EQ(orderOf({{"c", false, {}, {}, {}},
                     {"b", false, {"unknown"}, {}, {}},
                     {"a", false, {}, {}, {}},
                     {"default", false, {}, {}, {}},
                     {"a", true, {"c"}, {}, {}}}),
            "default b c a? ");
}

TEST(PassOrderTest, ACycleIsNamed) {
  EXPECT_EQ(orderOf({{"a", false, {"b"}, {}, {}}, {"b", false, {"c"}, {"c"}, {}}, {"c", false, {}, {}, {}}}),
            "the passes cannot be ordered: 'b' runs after 'c', which runs after 'b'");
}

} // namespace
} // namespace rulec::toy
