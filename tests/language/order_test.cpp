// How rules behave together, which a `test` item cannot show. The rules are in order/.

#include "compiler/graph_text/reader.h"
#include "compiler/syntax/parse.h"
#include "runtime/dialects/registry/registry.h"
#include "runtime/engine/driver/driver.h"
#include "tests/language/compile.h"

#include "order_rules.h"
#include "partner_rules.h"

#include <gmock/gmock.h>

namespace rulec::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Log final : Observer {
  void applied(const RewriteEvent& event) override { lines.push_back(event.rule.name); }
  void rejected(const RuleInfo& rule, const Node& /*root*/, llvm::StringRef reason) override {
    lines.push_back(fmt::format("line {}: {}", rule.line, reason));
  }

  std::vector<std::string> lines;
};

class Order : public WithBackEnd {
protected:
  void SetUp() override {
    const std::string folder = RULEC_SOURCE_DIR "/tests/language/order/";
    // The order in which files are given must not matter.
    ASSERT_TRUE(compiles(
        own_, {folder + "passes.rules", folder + "faulty.rules", folder + "b.rules", folder + "a.rules"}));
    ASSERT_TRUE(compiles(partner_, {folder + "partner.rules"}));
    ruleSets = {GetParam() == BackEnd::Generated ? rules::order_rules("onnx")
                                                 : own_.results().front().ruleSet.get()};
  }

  /// Adds a set of the other back end.
  void addPartner() {
    ruleSets.push_back(GetParam() == BackEnd::Generated ? partner_.results().front().ruleSet.get()
                                                        : rules::partner_rules("onnx"));
  }

  /// What happens to a graph of `statements` over an input `x`: rewrites and rejections, or else the error.
  std::vector<std::string> run(const std::string& statements, RunOptions options = {}) const {
    Sources sources;
    Diagnostics diagnostics(sources);
    const SourceFile& source = sources.add("t.graph", "dialect onnx\ninput x: f32[2]\n" + statements);
    const auto model = graph_text::readModel(*findDialect("onnx"),
                                             parseGraph(source, Limits::defaults(), diagnostics).statements,
                                             Limits::defaults(), diagnostics);
    if (diagnostics.errorCount() > 0)
      return {printed(diagnostics)};
    Log log;
    options.observer = &log;
    if (llvm::Error error = applyRules(*model, ruleSets, options))
      return {llvm::toString(std::move(error))};
    return log.lines;
  }

  std::vector<const RuleSet*> ruleSets;

private:
  Compilation own_{Limits::defaults()};
  Compilation partner_{Limits::defaults()};
};

RunOptions switching(std::vector<std::string> enable, std::vector<std::string> disable = {}) {
  RunOptions options;
  options.enable = std::move(enable);
  options.disable = std::move(disable);
  return options;
}

RunOptions without(std::vector<std::string> disable) { return switching({}, std::move(disable)); }

TEST_P(Order, PriorityThenOpsThenPathThenLine) {
  std::vector<std::string> beaten;
  for (const char* winner :
       {"high_priority", "two_ops", "first_in_a", "second_in_a", "first_in_b", "low_priority"}) {
    EXPECT_THAT(run("y = Relu(Neg(x))", without(beaten)), ElementsAre(winner));
    beaten.emplace_back(winner);
  }
  EXPECT_THAT(run("y = Relu(Neg(x))", without(beaten)), IsEmpty());
}

TEST_P(Order, ARuleThatDeclinesLeavesTheNodeToTheNext) {
  EXPECT_THAT(run("input z: f32[n]; y = Relu(Neg(z))"), ElementsAre("two_ops"));
}

TEST_P(Order, PassesRunInTheirDeclaredOrder) {
  EXPECT_THAT(run("y = Sin(Cos(Tan(Atan(x))))"),
              ElementsAre("in_zeroth", "in_default", "in_second", "in_last"));
}

TEST_P(Order, APassThatHasEndedDoesNotRunAgain) {
  EXPECT_THAT(run("y = Asin(x)"), ElementsAre("asin_to_sin"));
}

TEST_P(Order, APassCanTakeInTheRulesOfAnother) {
  EXPECT_THAT(run("y = Acos(x)"), ElementsAre("acos_to_cos", "in_default"));
  EXPECT_THAT(run("y = Acos(x)", without({"in_default"})), ElementsAre("acos_to_cos"));
}

TEST_P(Order, AnOptionalPassRunsOnRequest) {
  const std::string graph = "y = Sinh(Cosh(x))";
  EXPECT_THAT(run(graph), IsEmpty());
  EXPECT_THAT(run(graph, switching({"extra"})), testing::UnorderedElementsAre("drop_sinh", "drop_cosh"));
  EXPECT_THAT(run(graph, switching({"drop_sinh"})), ElementsAre("drop_sinh"));
  EXPECT_THAT(run(graph, switching({"extra"}, {"drop_sinh"})), ElementsAre("drop_cosh"));
}

TEST_P(Order, APassCanBeDisabled) {
  EXPECT_THAT(run("y = Sin(Cos(x))", without({"zeroth"})), ElementsAre("in_default"));
  EXPECT_THAT(run("y = Sin(Cos(x))", without({"default"})), ElementsAre("in_zeroth"));
}

TEST_P(Order, TwoRuleSetsReachAFixedPointTogether) {
  EXPECT_THAT(run("y = Floor(x)"), ElementsAre("floor_to_ceil"));
  addPartner();
  EXPECT_THAT(run("y = Floor(x)"),
              ElementsAre("floor_to_ceil", "ceil_to_round", "round_to_sign", "drop_sign"));
}

TEST_P(Order, PrioritiesAndPassesHoldAcrossRuleSets) {
  addPartner();
  EXPECT_THAT(run("y = Relu(Neg(x))"), ElementsAre("highest_priority"));
  EXPECT_THAT(run("y = Tan(Erf(Atan(x)))"), ElementsAre("in_second", "in_between", "in_last"));
}

TEST_P(Order, FaultyRewritesAreReportedAndNotApplied) {
  EXPECT_THAT(run("y = Exp(x)"),
              ElementsAre("line 4: the replacement is f16[2], but the value it replaces is f32[2]"));
  EXPECT_THAT(run("y = Log(x)"),
              ElementsAre("line 9: the replacement is f32[4], but the value it replaces is f32[2]"));
  EXPECT_THAT(run("y = Sqrt(Softsign(x))"), ElementsAre("line 14: the replacement would close a cycle"));
}

TEST_P(Order, TheBudgetNamesRulesThatUndoEachOther) {
  EXPECT_THAT(run("y = Elu(Relu(x))"),
              ElementsAre(AllOf(HasSubstr("pass 'default' does not settle"), HasSubstr("'elu_to_selu'"),
                                HasSubstr("'selu_to_elu'"), Not(HasSubstr("first_in_a")))));
  EXPECT_THAT(run("y = Tanh(x)"), ElementsAre(HasSubstr("'grow_forever'")));
}

TEST_P(Order, TheBudgetGrowsWithTheGraph) {
  constexpr size_t count = 12'000;
  std::string graph = "v0 = Abs(x)\n";
  for (size_t i = 0; i < count; ++i)
    graph += fmt::format("v{} = Floor(v{})\n", i + 1, i);
  EXPECT_EQ(run(graph).size(), count);
}

INSTANTIATE_TEST_SUITE_P(, Order, backEnds(), backEndName);

} // namespace
} // namespace rulec::test
