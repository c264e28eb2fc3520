#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/only.h"
#include "tools/command/settings.h"
#include "tools/test/rule_tests.h"

#include <llvm/ADT/StringSet.h>

namespace rulec::command {

ExitStatus runTest(const Options& options, const Environment& environment) {
  Compilation compilation(options.limits);
  if (const ExitStatus status = compileRules(compilation, options.rules, environment);
      status != ExitStatus::Success)
    return status;
  llvm::Expected<OptionSettings> settings = settingsFor(compilation.results(), options);
  if (!settings)
    return wrongUsage(environment, llvm::toString(settings.takeError()));
  if (llvm::Error error = checkOnly(compilation.results(), options.only))
    return wrongUsage(environment, llvm::toString(std::move(error)));

  Diagnostics failures(compilation.sources());
  TestCounts total;
  for (const CompiledRules& compiled : compilation.results()) {
    llvm::StringSet<> rules;
    for (const unsigned rule : rulesAmong(compiled, options.only))
      rules.insert(compiled.ruleSet->rules[rule].name);
    const bool takesAll = options.only.empty() || llvm::is_contained(options.only, compiled.ruleSet->dialect);
    const auto picks = [&](const ast::Test& test) {
      return takesAll || (test.isOfPass ? llvm::is_contained(options.only, test.name.text)
                                        : rules.contains(test.name.text));
    };
    const TestCounts counts = runRuleTests(compiled.files, *compiled.dialect, *compiled.ruleSet,
                                           compiled.limits, failures, compiled.plan.get(), *settings, picks);
    total.passed += counts.passed;
    total.failed += counts.failed;
  }
  failures.print(environment.err);
  environment.out << fmt::format("{} passed, {} failed\n", total.passed, total.failed);
  return total.failed == 0 ? ExitStatus::Success : ExitStatus::Failure;
}

} // namespace rulec::command
