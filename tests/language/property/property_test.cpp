// What must hold for features.rules on any graph.
#include "compiler/compile.h"
#include "property_rules.h"
#include "runtime/ir/inference.h"
#include "tests/language/property/invariants.h"
#include "tests/language/property/random_graph.h"
#include "tests/language/property/referee.h"
#include "tests/language/property/text.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <random>

namespace rulec::property {
namespace {

using testing::ElementsAreArray;
using testing::IsEmpty;

constexpr uint32_t seedCount = 400;

class RandomGraphs : public testing::Test {
protected:
  void SetUp() override {
    const char* path = RULEC_SOURCE_DIR "/tests/language/property/features.rules";
    ASSERT_EQ(llvm::toString(compilation_.addPath(path)), "");
    compilation_.run();
    ASSERT_EQ(textOf(compilation_.diagnostics()), "");
  }

  const check::Program& program() { return *compilation_.results().front().program; }
  const RuleSet& interpreted() { return *compilation_.results().front().ruleSet; }
  static const RuleSet& generated() { return *rules::property_rules("onnx"); }

  /// Stops at the first seed that fails. Every other one runs without some of the rules, since a node that
  /// the driver revisits for the sake of one rule hides that it would not have for another.
  void forEachSeed(llvm::function_ref<void(const std::string& graph, const RunOptions& options)> check) {
    for (uint32_t seed = 0; seed < seedCount && !HasFailure(); ++seed) {
      const std::string graph = randomGraph(seed);
      std::minstd_rand random(seed);
      RunOptions options;
      for (const RuleInfo& rule : interpreted().rules)
        if (seed % 2 == 1 && random() % 3 == 0)
          options.disable.push_back(rule.name);
      SCOPED_TRACE(fmt::format("seed {}, without [{}]:\n{}", seed, llvm::join(options.disable, ", "), graph));
      check(graph, options);
    }
  }

  static Trace run(const RuleSet& ruleSet, Model& model, RunOptions options) {
    Trace trace;
    options.observer = &trace;
    EXPECT_EQ(llvm::toString(applyRules(model, {&ruleSet}, options)), "");
    EXPECT_THAT(trace.faults, IsEmpty());
    EXPECT_THAT(brokenInvariants(model), IsEmpty());
    return trace;
  }

  Trace runRefereed(Model& model, const RunOptions& options) {
    Referee referee(program(), interpreted());
    EXPECT_EQ(llvm::toString(referee.run(model, options)), "");
    EXPECT_THAT(referee.faults, IsEmpty());
    return referee;
  }

private:
  Compilation compilation_{Limits::defaults()};
};

TEST_F(RandomGraphs, BackEndsAgreeWithEachOther) {
  forEachSeed([&](const std::string& graph, const RunOptions& options) {
    const std::unique_ptr<Model> first = read(graph);
    const std::unique_ptr<Model> second = read(graph);
    EXPECT_EQ(run(interpreted(), *first, options).rewrites, run(generated(), *second, options).rewrites);
    EXPECT_EQ(textOf(*first), textOf(*second));
  });
}

TEST_F(RandomGraphs, EachStepAgreesWithTheNaiveMatcher) {
  std::map<std::string, size_t> counts;
  forEachSeed([&](const std::string& graph, const RunOptions& options) {
    for (const std::string& name : runRefereed(*read(graph), options).ruleNames)
      ++counts[name];
  });
  if (HasFailure())
    return;
  for (const RuleInfo& rule : interpreted().rules)
    EXPECT_GT(counts[rule.name], 0U) << "no graph puts " << rule.name << " to the test";
}

TEST_F(RandomGraphs, PassEndsOnlyWhenNothingCanFire) {
  forEachSeed([&](const std::string& graph, const RunOptions& options) {
    RunOptions earlyAlone = options;
    earlyAlone.disable.emplace_back("late");
    const std::unique_ptr<Model> model = read(graph);
    const std::vector<std::string> early = run(generated(), *model, earlyAlone).rewrites;
    inferTypes(*model);
    EXPECT_THAT(runRefereed(*model, earlyAlone).rewrites, IsEmpty());

    const std::vector<std::string> both = run(generated(), *read(graph), options).rewrites;
    EXPECT_THAT(llvm::ArrayRef(both).take_front(early.size()), ElementsAreArray(early));
  });
}

TEST_F(RandomGraphs, SecondRunChangesNothing) {
  forEachSeed([&](const std::string& graph, const RunOptions& options) {
    const std::unique_ptr<Model> model = read(graph);
    run(generated(), *model, options);
    const std::string result = textOf(*model);
    SCOPED_TRACE("after the first run:\n" + result);

    inferTypes(*model);
    EXPECT_THAT(runRefereed(*model, options).rewrites, IsEmpty());
    EXPECT_EQ(textOf(*model), result);
    EXPECT_THAT(run(interpreted(), *read(result), options).rewrites, IsEmpty());
  });
}

} // namespace
} // namespace rulec::property
