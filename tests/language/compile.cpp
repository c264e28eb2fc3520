#include "tests/language/compile.h"

#include "tools/test/rule_tests.h"

#include <algorithm>
#include <filesystem>

namespace rulec::test {

std::vector<std::string> filesIn(llvm::StringRef folder, llvm::StringRef extension) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(RULEC_SOURCE_DIR "/" + folder.str()))
    if (entry.path().extension() == extension.str())
      paths.push_back(entry.path().string());
  std::ranges::sort(paths);
  return paths;
}

std::string printed(const Diagnostics& diagnostics) {
  std::string text;
  llvm::raw_string_ostream out(text);
  diagnostics.print(out);
  return text;
}

testing::AssertionResult compiles(Compilation& compilation, llvm::ArrayRef<std::string> paths) {
  for (const std::string& path : paths)
    if (llvm::Error error = compilation.addPath(path))
      return testing::AssertionFailure() << llvm::toString(std::move(error));
  if (compilation.run() && compilation.diagnostics().sorted().empty())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << printed(compilation.diagnostics());
}

size_t passingTests(Compilation& compilation, const CompiledRules& rules, const RuleSet& ruleSet) {
  const TestCounts counts =
      runRuleTests(rules.files, *rules.dialect, ruleSet, Limits::defaults(), compilation.diagnostics());
  EXPECT_EQ(counts.failed, 0U) << printed(compilation.diagnostics());
  return counts.passed;
}

} // namespace rulec::test
