// Keeps the manual true: its examples run, and it lists every built-in function.

#include "compiler/check/expressions.h"
#include "compiler/syntax/parse.h"
#include "tests/language/compile.h"
#include "tools/test/rule_tests.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::test {
namespace {

/// The fenced `rules` blocks of a page. Blank lines pad each, so that errors name lines of the page.
std::vector<std::string> examplesIn(llvm::StringRef page) {
  std::vector<std::string> examples;
  bool isInside = false;
  size_t lineCount = 0;
  for (const llvm::StringRef line : llvm::split(page, '\n')) {
    ++lineCount;
    if (line.trim() == "```rules") {
      examples.emplace_back(lineCount, '\n');
      isInside = true;
    } else if (line.trim() == "```") {
      isInside = false;
    } else if (isInside) {
      examples.back() += line.str() + '\n';
    }
  }
  return examples;
}

TEST(Docs, ExamplesCompileAndPassTheirTests) {
  std::vector<std::string> pages = filesIn("docs", ".md");
  llvm::append_range(pages, filesIn(".", ".md"));
  size_t passed = 0;
  for (const std::string& page : pages) {
    Sources sources;
    for (const std::string& example : examplesIn(llvm::cantFail(sources.load(page))->text)) {
      const bool namesDialect = !peekDialects(sources.add(page, example)).empty();
      Compilation compilation(Limits::defaults());
      compilation.addText(page, (namesDialect ? "" : "dialect onnx") + example);
      EXPECT_TRUE(compiles(compilation));
      for (const CompiledRules& rules : compilation.results()) {
        const TestCounts counts = runRuleTests(rules.files, *rules.dialect, *rules.ruleSet,
                                               Limits::defaults(), compilation.diagnostics());
        EXPECT_EQ(counts.failed, 0U) << printed(compilation.diagnostics());
        passed += counts.passed;
      }
    }
  }
  EXPECT_GT(passed, 0U);
}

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
