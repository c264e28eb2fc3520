// What must hold for marking.rules on any graph.
#include "compiler/compile.h"
#include "marking_rules.h"
#include "tests/language/property/auditor.h"
#include "tests/language/property/random_graph.h"
#include "tests/language/property/referee.h"
#include "tests/language/property/text.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <random>
#include <set>

namespace rulec::property {
namespace {

using testing::IsEmpty;

class ChangedProperties : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(llvm::toString(compilation_.addPath(RULEC_SOURCE_DIR "/tests/language/property/marking.rules")),
              "");
    compilation_.run();
    ASSERT_EQ(textOf(compilation_.diagnostics()), "");
  }

  const CompiledRules& compiled() { return compilation_.results().front(); }
  static const RuleSet* generated() { return rules::marking_rules("onnx"); }

  /// Most seeds run without some of the rules, since a visit for the sake of one hides that another missed
  /// its news.
  void forEachSeed(uint32_t count, llvm::function_ref<void(const std::string&, const RunOptions&)> check) {
    for (uint32_t seed = 0; seed < count && !HasFailure(); ++seed) {
      const std::string graph = randomGraph(seed, seed % 2 == 0 ? Ops::Few : Ops::Many);
      std::minstd_rand random(seed);
      RunOptions options;
      for (const RuleInfo& rule : generated()->rules)
        if (seed % 3 != 0 && rule.name != "seeds" && random() % 3 == 0)
          options.disable.push_back(rule.name);
      SCOPED_TRACE(fmt::format("seed {}, without [{}]:\n{}", seed, llvm::join(options.disable, ", "), graph));
      check(graph, options);
    }
  }

  static Trace run(llvm::ArrayRef<const RuleSet*> ruleSets, Model& model, RunOptions options) {
    Trace trace;
    options.observer = &trace;
    EXPECT_EQ(llvm::toString(applyRules(model, ruleSets, options)), "");
    EXPECT_THAT(trace.faults, IsEmpty());
    return trace;
  }

private:
  Compilation compilation_{Limits::defaults()};
};

TEST_F(ChangedProperties, LeaveNoMatchBehind) {
  std::set<std::string> fired;
  forEachSeed(300, [&](const std::string& graph, const RunOptions& options) {
    const std::unique_ptr<Model> model = read(graph);
    const Trace trace = run(generated(), *model, options);
    fired.insert(trace.ruleNames.begin(), trace.ruleNames.end());

    Referee referee(*compiled().program, *compiled().ruleSet);
    EXPECT_EQ(llvm::toString(referee.run(*model, options)), "");
    EXPECT_THAT(referee.rewrites, IsEmpty());
    EXPECT_THAT(referee.faults, IsEmpty());
  });
  if (!HasFailure()) {
    EXPECT_EQ(fired.size(), generated()->rules.size()) << "only these fire: " << llvm::join(fired, ", ");
  }
}

TEST_F(ChangedProperties, AreTheSameInBothBackEndsAndKeepAnalysesCurrent) {
  std::vector<std::string> faults;
  const Auditor auditor("default", faults);
  forEachSeed(60, [&](const std::string& graph, const RunOptions& options) {
    EXPECT_EQ(run({generated(), &auditor}, *read(graph), options).rewrites,
              run(compiled().ruleSet.get(), *read(graph), options).rewrites);
    EXPECT_THAT(faults, IsEmpty());
  });
}

} // namespace
} // namespace rulec::property
