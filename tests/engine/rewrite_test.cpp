#include "tests/engine/toy_dialect.h"

#include <random>
#include <set>

namespace rulec::toy {
namespace {

using RewriteTest = EngineTest;
using Strings = std::vector<std::string>;

TEST_F(RewriteTest, ABuiltValueInheritsAndWhatIsLeftUnreadGoes) {
  op("unread", neg, {x});
  Value* w = constant("w", floats({1, 2}));
  Value* y = op("y", add, {op("t", neg, {x}), w});
  y->producer()->name = "node";
  y->record = this;
  graph.setOutputs({y});
  EXPECT_EQ(
      runOnce(y, [&](auto& cx,
                     Node& root) { return replace(cx, root, stage(cx, hide, {stage(cx, relu, {x})})); }),
      "unread = Neg(x); node_Relu = Relu(x); y = Hide(node_Relu); return y");

  const Value& heir = *graph.outputs().operand(0);
  EXPECT_EQ(heir.type, y->type);
  EXPECT_EQ(heir.record, this);
  EXPECT_EQ(heir.producer()->name, "node");
  EXPECT_EQ(heir.producer()->origin, y->producer());
  EXPECT_TRUE(w->constant->bytes().empty());
}

TEST_F(RewriteTest, AStagedNodeKeepsReadingTheOldValue) {
  Value* y = op("y", relu, {x});
  graph.setOutputs({y, op("z", neg, {y})});
  EXPECT_EQ(runOnce(y, [&](auto& cx, Node& root) { return replace(cx, root, stage(cx, id, {y})); }),
            "Relu = Relu(x); y = Id(Relu); z = Neg(y); return y, z");
}

TEST_F(RewriteTest, SubstitutionIsSimultaneous) {
  Value* a = op("a", relu, {x});
  Value* b = op("b", neg, {x});
  graph.setOutputs({op("y", join, {a, b, a})});
  EXPECT_EQ(
      runOnce(a, [&](auto& cx, Node& root) { return cx.commit({&root, b->producer()}, {a, b}, {b, a}); }),
      "b = Neg(x); a = Relu(x); y = Join(b, a, b); return y");
}

TEST_F(RewriteTest, ALaterSubstituteMovesUpWithWhatItCaptures) {
  Value* a = op("a", relu, {x});
  Value* y = op("y", neg, {a});
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("t", relu, {op("c", neg, {x})}, &inner)});
  Value* late = ifNode("late", x, inner);
  graph.setOutputs({y});
  EXPECT_EQ(runOnce(a, [&](auto& cx, Node& root) { return replace(cx, root, late); }),
            "c = Neg(x); late = If(x) { t = Relu(c); return t }; y = Neg(late); return y");
}

TEST_F(RewriteTest, FaultsAreReportedAndChangeNothing) {
  Value* wide = graph.addInput("wide", vectorOf(3));
  Value* a = op("a", relu, {x});
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("t", neg, {a}, &inner)});
  Value* y = ifNode("y", x, inner);
  graph.setOutputs({y});
  const std::string before = text();
  EXPECT_EQ(runOnce(a,
                    [&](auto& cx, Node& root) {
                      return replace(cx, root, stage(cx, neg, {y})) || replace(cx, root, y) ||
                             replace(cx, root, wide) || replace(cx, root, stage(cx, add, {x, wide})) ||
                             replace(cx, root, stage(cx, add, {x})) || replace(cx, root, cx.gap());
                    }),
            before);
  EXPECT_EQ(rejections, (Strings{"the replacement would close a cycle",
                                 "the replacement is f32[3], but the value it replaces is f32[2]",
                                 "the shapes differ", "Add needs the operand 'b'"}));
  EXPECT_FALSE(model.isModified);
}

TEST_F(RewriteTest, OutputsKeepTheirNames) {
  Value* a = op("a", id, {op("t", relu, {x})});
  graph.setOutputs({a, op("b", id, {x}), op("c", id, {a}), op("d", relu, {x}), a});
  EXPECT_EQ(run(Rules({dropIdentity(), mergeDuplicates(relu), mergeDuplicates(id)})),
            "a = Relu(x); b = Id(x); c = Id(a); d = Id(a); return a, b, c, d, a");
}

TEST_F(RewriteTest, OtherReadersBypassTheBridge) {
  Value* a = op("a", relu, {x});
  graph.setOutputs({a, op("b", neg, {a})});
  EXPECT_EQ(runOnce(a, [&](auto& cx, Node& root) { return replace(cx, root, x); }),
            "a = Id(x); b = Neg(x); return a, b");
}

TEST_F(RewriteTest, ASubgraphDoesNotComeToReturnAnOuterValue) {
  Graph& inner = model.createSubgraph(graph);
  Value* t = op("t", neg, {op("c", relu, {x})}, &inner);
  inner.setOutputs({t});
  graph.setOutputs({ifNode("y", x, inner)});
  runOnce(t, [&](auto& cx, Node& root) { return replace(cx, root, x); });
  EXPECT_EQ(run(Rules({dropIdentity()})), "y = If(x) { t = Id(x); return t }; return y");
}

TEST_F(RewriteTest, EqualConstantsThatAreOutputsBothStay) {
  Value* a = constant("a", floats({1, 2}));
  Value* b = constant("b", floats({1, 2}));
  graph.setOutputs({a, b, op("y", add, {b, constant("c", floats({1, 2}))})});
  EXPECT_EQ(run(Rules({mergeDuplicates(pseudoOp(NodeKind::Constant))})),
            "a = const; b = const; y = Add(a, a); return a, b, y");
}

TEST_F(RewriteTest, RebuildingWhatWasMatchedDoesNotFire) {
  Value* y = op("y", relu, {op("t", add, {x, constant("w", floats({1, 2}))})});
  graph.setOutputs({y});
  const auto rebuildWith = [&](float last) {
    runOnce(y, [&](auto& cx, Node& root) {
      return replace(cx, root, stage(cx, relu, {stage(cx, add, {x, cx.stageConstant(floats({1, last}))})}));
    });
    return fired.size();
  };
  EXPECT_EQ(rebuildWith(2), 0U);
  EXPECT_EQ(rebuildWith(3), 1U);
}

TEST_F(RewriteTest, FailedAttemptsDoNotGrowTheModel) {
  for (int i = 0; i < 100; ++i)
    op("", relu, {x});
  const size_t before = model.nodeIdLimit();
  run(Rules({rule("decline", relu, [](MatchContext& cx, Node&) { return !cx.stageConstant(floats({1})); })}));
  EXPECT_EQ(model.nodeIdLimit(), before + 1);
}

TEST_F(RewriteTest, ASubgraphMovesOnlyFromAnOwnerThatGoes) {
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("t", neg, {op("c", relu, {x})}, &inner)});
  Value* y = ifNode("y", op("n", neg, {x}), inner);
  graph.setOutputs({y});
  const auto stageIf = [&](MatchContext& cx, Value* operand) {
    NodeBuilder* builder = cx.startNode(branch);
    builder->addOperand(operand);
    builder->setArgument(body, ArgumentKind::Graph, toWord(&inner));
    return cx.stageNode(*builder, 1)->result();
  };
  EXPECT_EQ(runOnce(y,
                    [&](auto& cx, Node& root) {
                      return replace(cx, root, stageIf(cx, y)) ||
                             replace(cx, root, stageIf(cx, stageIf(cx, x))) ||
                             replace(cx, root, stageIf(cx, x));
                    }),
            "c = Relu(x); y = If(x) { t = Neg(c); return t }; return y");
}

TEST_F(RewriteTest, SideEffectsStayUnlessTheyAreReplaced) {
  Value* p = op("p", print, {x});
  Value* y = op("y", relu, {p});
  Value* q = op("q", print, {x});
  graph.setOutputs({op("z", neg, {y})});
  EXPECT_EQ(runOnce(y, [&](auto& cx, Node& root) { return replace(cx, root, q) || replace(cx, root, x); }),
            "p = Print(x); q = Print(x); z = Neg(x); return z");
  EXPECT_EQ(runOnce(p, [&](auto& cx, Node& root) { return replace(cx, root, x); }),
            "q = Print(x); z = Neg(x); return z");
}

TEST_F(RewriteTest, AnOmittedResultStaysOmitted) {
  Value* a = op("a", split, {op("t", neg, {x})});
  Value* b = a->producer()->result(1);
  b->isOmitted = true;
  graph.setOutputs({a});
  EXPECT_EQ(runOnce(a,
                    [&](auto& cx, Node& root) {
                      const Node* built = stage(cx, split, {x})->producer();
                      return cx.commit({&root}, {a, b}, {built->result(0), built->result(1)});
                    }),
            "a, none = Split(x); return a");
}

TEST_F(RewriteTest, DuplicatesAreFoundByContentAndInEitherOrder) {
  std::vector<float> elements(4096);
  Value* wide = graph.addInput("wide", vectorOf(4096));
  std::vector<Value*> sums;
  for (int i = 0; i < 40; ++i) {
    // `Tensor::hash` does not sample this element.
    elements[500] = static_cast<float>(i % 20);
    Value* w = constant("", floats(elements));
    sums.push_back(i < 20 ? op("", add, {wide, w}) : op("", add, {w, wide}));
  }
  graph.setOutputs({op("y", join, sums)});
  run(Rules({mergeDuplicates(add)}));
  EXPECT_EQ(model.opCount(), 21U);
}

bool dependsOn(const Node& node, const Value* value, std::set<const Node*>& seen) {
  return seen.insert(&node).second && llvm::any_of(node.operands(), [&](const Use& use) {
           return use.value() == value || dependsOn(*use.value()->producer(), value, seen);
         });
}

class RandomRewriteTest : public EngineTest, public testing::WithParamInterface<unsigned> {};

TEST_P(RandomRewriteTest, ExactlyTheCyclesAreRejected) {
  std::mt19937 random(GetParam());
  std::vector<Value*> values{x};
  const auto pick = [&] { return values[random() % values.size()]; };
  for (int i = 0; i < 60; ++i)
    values.push_back(op("", add, {pick(), pick()}));
  graph.setOutputs({op("y", join, values)});

  for (int step = 0; step < 40; ++step) {
    values.clear();
    for (const Node& node : graph.nodes())
      if (node.op() == add)
        values.push_back(node.result());
    Value* old = pick();
    Value* other = pick();
    std::set<const Node*> seen;
    const bool closesCycle = dependsOn(*other->producer(), old, seen);
    rejections.clear();
    runOnce(old, [&](auto& cx, Node& root) {
      return replace(cx, root, stage(cx, add, {stage(cx, neg, {x}), other}));
    });
    ASSERT_EQ(rejections.size(), closesCycle ? 1U : 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRewriteTest, testing::Range(0U, 10U));

} // namespace
} // namespace rulec::toy
