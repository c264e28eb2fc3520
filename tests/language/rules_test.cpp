// Runs the `test` items of the language's own rule files and of the shipped ones.

#include "tests/language/compile.h"
#include "tools/test/examples.h"
#include "tools/test/rule_tests.h"

#include "builtin.h"
#include "language_rules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::test {
namespace {

void expectTestsPass(Compilation& compilation, const CompiledRules& rules, const RuleSet& ruleSet) {
  const TestCounts counts =
      runRuleTests(rules.files, *rules.dialect, ruleSet, Limits::defaults(), compilation.diagnostics());
  EXPECT_EQ(counts.failed, 0U) << printed(compilation.diagnostics());
  EXPECT_GT(counts.passed, 0U);
}

class RuleTests : public WithBackEnd {
protected:
  static void run(llvm::ArrayRef<std::string> paths, const RuleSet* (*generated)(llvm::StringRef dialect)) {
    Compilation compilation(Limits::defaults());
    ASSERT_TRUE(compiles(compilation, paths));
    ASSERT_FALSE(compilation.results().empty());
    for (const CompiledRules& rules : compilation.results()) {
      const bool isGenerated = GetParam() == BackEnd::Generated;
      const RuleSet* ruleSet = isGenerated ? generated(rules.dialect->name()) : rules.ruleSet.get();
      ASSERT_NE(ruleSet, nullptr);
      expectTestsPass(compilation, rules, *ruleSet);
      const Examples examples(rules);
      for (const auto& [index, rule] : llvm::enumerate(rules.ruleSet->rules))
        EXPECT_FALSE(examples.testsOf(index).empty()) << rule.name << " has no test";
    }
  }
};

TEST_P(RuleTests, OfTheLanguage) { run(filesIn("tests/language/rules", ".rules"), rules::language_rules); }

TEST_P(RuleTests, OfTheShippedRules) { run({RULEC_SOURCE_DIR "/rules"}, rules::builtin); }

INSTANTIATE_TEST_SUITE_P(, RuleTests, backEnds(), backEndName);

TEST(GeneratedRules, DescribeThemselvesAsInterpretedOnesDo) {
  Compilation compilation(Limits::defaults());
  ASSERT_TRUE(compiles(compilation, filesIn("tests/language/rules", ".rules")));
  const auto isOnnx = [](const CompiledRules& rules) { return rules.dialect->name() == "onnx"; };
  const RuleSet& interpreted = *llvm::find_if(compilation.results(), isOnnx)->ruleSet;
  const RuleSet& generated = *rules::language_rules("onnx");
  const auto describe = [](const RuleInfo& rule) {
    return std::tie(rule.name, rule.documentation, rule.line, rule.column, rule.pass, rule.priority,
                    rule.opCount, rule.changesRounding, rule.changesInterface, rule.questions);
  };
  ASSERT_EQ(generated.rules.size(), interpreted.rules.size());
  for (const auto& [ours, theirs] : llvm::zip(generated.rules, interpreted.rules)) {
    EXPECT_EQ(describe(ours), describe(theirs));
    EXPECT_EQ(ours.changesRounding,
              ours.name == "marked_as_changing_rounding" || ours.name.starts_with("merge_rounded"));
  }
  EXPECT_EQ(rules::language_rules("another dialect"), nullptr);
}

TEST(RuleFiles, MayHaveCrLfAndAByteOrderMark) {
  for (const char* name : {"tour.rules", "names.rules"}) {
    const std::string path = RULEC_SOURCE_DIR "/tests/language/rules/" + std::string(name);
    Sources sources;
    const llvm::StringRef text = llvm::cantFail(sources.load(path))->text;
    Compilation compilation(Limits::defaults());
    compilation.addText(path, "\xEF\xBB\xBF" + llvm::join(llvm::to_vector(llvm::split(text, '\n')), "\r\n"));
    ASSERT_TRUE(compiles(compilation));
    expectTestsPass(compilation, compilation.results().front(), *compilation.results().front().ruleSet);
  }
}

} // namespace
} // namespace rulec::test
