// Keeps the manual true: its examples run, and it lists every built-in function.

#include "compiler/check/expressions.h"
#include "tests/language/compile.h"
#include "tools/test/rule_tests.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::rules {
#define RULEC_EXAMPLE(name) const RuleSet* name(llvm::StringRef dialect);
#include "docs_rules.inc"
} // namespace rulec::rules

namespace rulec::test {
namespace {

/// A fenced `rules` block, which docs_rules.cmake has saved and compiled.
struct Example {
  const char* path;
  const RuleSet* (*generated)(llvm::StringRef dialect);
};

constexpr Example examples[] = {
#define RULEC_EXAMPLE(name) {RULEC_DOCS_RULES "/" #name ".rules", rules::name},
#include "docs_rules.inc"
};

TEST(Docs, HaveNoExampleThatTheBuildMissed) {
  size_t blocks = 0;
  for (const char* folder : {".", "docs"})
    for (Sources sources; const std::string& page : filesIn(folder, ".md"))
      blocks += llvm::cantFail(sources.load(page))->text.count("```rules");
  EXPECT_EQ(std::size(examples), blocks);
}

using DocsExamples = WithBackEnd;

TEST_P(DocsExamples, CompileAndPassTheirTests) {
  size_t passed = 0;
  for (const Example& example : examples) {
    Compilation compilation(Limits::defaults());
    EXPECT_TRUE(compiles(compilation, {example.path}));
    for (const CompiledRules& rules : compilation.results()) {
      const RuleSet* ruleSet =
          GetParam() == BackEnd::Generated ? example.generated(rules.dialect->name()) : rules.ruleSet.get();
      ASSERT_NE(ruleSet, nullptr) << example.path;
      const TestCounts counts =
          runRuleTests(rules.files, *rules.dialect, *ruleSet, Limits::defaults(), compilation.diagnostics());
      EXPECT_EQ(counts.failed, 0U) << printed(compilation.diagnostics());
      passed += counts.passed;
    }
  }
  EXPECT_GT(passed, 0U);
}

INSTANTIATE_TEST_SUITE_P(, DocsExamples, backEnds(), backEndName);

TEST(Docs, ListEveryFunctionAndProperty) {
  Sources sources;
  const llvm::StringRef page = llvm::cantFail(sources.load(RULEC_SOURCE_DIR "/docs/functions.md"))->text;
  std::vector<llvm::StringRef> functions = check::spellingsOf(check::Notation::Function);
  ASSERT_FALSE(functions.empty());
  llvm::append_range(functions, check::ExpressionChecker::specialFunctions);
  for (const llvm::StringRef function : functions)
    EXPECT_TRUE(page.contains("`" + function.str() + "(")) << function.str();
  for (const llvm::StringRef property : check::spellingsOf(check::Notation::Property))
    EXPECT_TRUE(page.contains("." + property.str() + "`")) << property.str();
}

} // namespace
} // namespace rulec::test
