#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/editor/lint/lint.h"

namespace rulec::command {

ExitStatus runCheck(const Options& options, const Environment& environment) {
  Compilation compilation(options.limits);
  const ExitStatus status = compileRules(compilation, options.rules, environment);
  if (status != ExitStatus::Success)
    return status;
  size_t rules = 0;
  Diagnostics findings(compilation.sources());
  for (const CompiledRules& compiled : compilation.results()) {
    rules += compiled.ruleSet->rules.size();
    lint::lint(compiled, findings);
  }
  findings.print(environment.err);
  if (findings.errorCount() > 0)
    return ExitStatus::Failure;
  environment.out << counted(rules, "rule") << ", no errors\n";
  return status;
}

} // namespace rulec::command
