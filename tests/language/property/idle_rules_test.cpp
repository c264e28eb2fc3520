// Rules that never fire change no result.
#include "asking_rules.h"
#include "builtin.h"
#include "compiler/compile.h"
#include "idle_rules.h"
#include "property_rules.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/support/error.h"
#include "tests/language/property/auditor.h"
#include "tests/language/property/random_graph.h"
#include "tests/language/property/text.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <deque>
#include <random>

namespace rulec::property {
namespace {

using RuleSets = std::vector<const RuleSet*>;

class IdleRules : public testing::Test {
protected:
  const RuleSet* compiled(llvm::StringRef text) {
    Compilation& compilation = startCompilation();
    compilation.addText("test.rules", ("dialect onnx\n" + text).str());
    return finish(compilation);
  }

  /// Relative to this folder.
  const RuleSet* compiledFrom(const std::string& path) {
    Compilation& compilation = startCompilation();
    EXPECT_EQ(llvm::toString(compilation.addPath(RULEC_SOURCE_DIR "/tests/language/property/" + path)), "");
    return finish(compilation);
  }

  std::string resultOf(const RuleSets& ruleSets, const std::string& graph, RunOptions options = {}) {
    const std::unique_ptr<Model> model = read(graph);
    options.observer = &log;
    EXPECT_EQ(llvm::toString(applyRules(*model, ruleSets, options)), "");
    return textOf(*model);
  }

  /// Each seed adds all the idle rules or a few, since one that visits every node hides what another does.
  void expectNoChange(const RuleSets& ruleSets, const RuleSet* idle, uint32_t seeds) {
    RuleSets withIdle = ruleSets;
    withIdle.push_back(idle);
    for (uint32_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
      const std::string graph = randomGraph(seed, Ops::Many);
      std::minstd_rand random(seed);
      RunOptions options;
      for (const RuleInfo& rule : idle->rules)
        if (seed % 2 == 1 && random() % 4 != 0)
          options.disable.push_back(rule.name);
      EXPECT_EQ(resultOf(withIdle, graph, options), resultOf(ruleSets, graph))
          << fmt::format("seed {}, without [{}]:\n{}", seed, llvm::join(options.disable, ", "), graph);
    }
    for (const RuleInfo& rule : idle->rules)
      EXPECT_FALSE(log.rewritesByName().contains(rule.name)) << rule.name << " fires";
  }

  RunLog log;

private:
  Compilation& startCompilation() {
    return compilations_.emplace_back(Limits::defaults(), CompileOptions{&onnx_format::dialect(), false});
  }

  /// Throws if the rules have mistakes, which fails the test.
  static const RuleSet* finish(Compilation& compilation) {
    if (!compilation.run())
      throw std::runtime_error(textOf(compilation.diagnostics()));
    return compilation.results().front().ruleSet.get();
  }

  std::deque<Compilation> compilations_;
};

TEST_F(IdleRules, ChangeNothingAmongInterpretedRulesThatRace) {
  const RuleSet* asking = compiledFrom("asking.rules");
  expectNoChange({compiledFrom("features.rules"), asking}, compiledFrom("idle.rules"), 300);
  if (HasFailure())
    return;
  for (const RuleInfo& rule : asking->rules)
    EXPECT_TRUE(log.rewritesByName().contains(rule.name)) << "no graph puts " << rule.name << " to the test";
}

TEST_F(IdleRules, ChangeNothingAmongGeneratedRulesThatRace) {
  expectNoChange({rules::property_rules("onnx"), rules::asking_rules("onnx")}, rules::idle_rules("onnx"),
                 300);
}

TEST_F(IdleRules, ChangeNothingAmongInterpretedShippedRules) {
  expectNoChange({compiledFrom("../../../rules")}, compiledFrom("idle.rules"), 150);
}

TEST_F(IdleRules, ChangeNothingAmongGeneratedShippedRules) {
  expectNoChange({rules::builtin("onnx")}, rules::idle_rules("onnx"), 150);
}

TEST_F(IdleRules, AnalysesThatAreKeptCurrentAnswerLikeNewOnes) {
  std::vector<std::string> faults;
  const Auditor early("early", faults);
  const Auditor byDefault("default", faults);
  for (uint32_t seed = 0; seed < 60 && !HasFailure(); ++seed) {
    const std::string graph = randomGraph(seed, Ops::Many);
    resultOf({rules::property_rules("onnx"), rules::asking_rules("onnx"), &early}, graph);
    resultOf({rules::builtin("onnx"), &byDefault}, graph);
    EXPECT_THAT(faults, testing::IsEmpty()) << "seed " << seed << ":\n" << graph;
  }
}

TEST_F(IdleRules, TheLaterTwinFindsTheEarlierWhoeverHasAsked) {
  const RuleSet* share = compiled(R"(rule share_under_sigmoid {
    before { n = Neg(_); y = Sigmoid(n) }
    after  y = Sigmoid(duplicate_of(n))
  })");
  const RuleSet* onlyAsks = compiled(R"(rule only_asks {
    before y = Neg(x)
    when   duplicate_of(y).rank == 99
    after  y = x
  })");
  const auto graph = [](const std::string& ops) {
    return "dialect onnx\ninput x: f32[4]\n" + ops + "\noutput t, s\n";
  };
  const std::string laterTwin = graph("a = Neg(x); b = Neg(x); t = Tanh(a); s = Sigmoid(b)");
  const std::string earlierTwin = graph("a = Neg(x); b = Neg(x); t = Tanh(b); s = Sigmoid(a)");
  for (const RuleSets& ruleSets : {RuleSets{share}, RuleSets{share, onlyAsks}}) {
    EXPECT_EQ(resultOf(ruleSets, laterTwin), textOf(*read(graph("a = Neg(x); t = Tanh(a); s = Sigmoid(a)"))));
    EXPECT_EQ(resultOf(ruleSets, earlierTwin), textOf(*read(earlierTwin)));
  }
}

TEST_F(IdleRules, TheDefaultPassOrdersOthersWithoutARuleOfItsOwn) {
  const RuleSet* passes = compiled(R"(
    pass a after default
    rule second { before y = Relu(x); after y = Neg(x) }
    pass b before default
    rule first { before y = Relu(x); after y = Abs(x) })");
  const std::string graph = "dialect onnx\ninput x: f32[4]\ny = Relu(x)\noutput y\n";
  EXPECT_THAT(resultOf({passes}, graph), testing::HasSubstr("Abs"));
  EXPECT_THAT(resultOf({passes, compiled("rule idle { before y = Sin(x); after y = x }")}, graph),
              testing::HasSubstr("Abs"));
}

} // namespace
} // namespace rulec::property
