#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/settings.h"
#include "tools/test/rule_tests.h"

namespace rulec::command {

ExitStatus runTest(const Options& options, const Environment& environment) {
  Compilation compilation(options.limits);
  if (const ExitStatus status = compileRules(compilation, options.rules, environment);
      status != ExitStatus::Success)
    return status;
  llvm::Expected<OptionSettings> settings = settingsFor(compilation.results(), options);
  if (!settings)
    return wrongUsage(environment, llvm::toString(settings.takeError()));

  Diagnostics failures(compilation.sources());
  TestCounts total;
  for (const CompiledRules& compiled : compilation.results()) {
    const TestCounts counts = runRuleTests(compiled.files, *compiled.dialect, *compiled.ruleSet,
                                           compiled.limits, failures, compiled.plan.get(), *settings);
    total.passed += counts.passed;
    total.failed += counts.failed;
  }
  failures.print(environment.err);
  environment.out << fmt::format("{} passed, {} failed\n", total.passed, total.failed);
  return total.failed == 0 ? ExitStatus::Success : ExitStatus::Failure;
}

} // namespace rulec::command
