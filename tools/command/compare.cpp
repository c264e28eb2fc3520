#include "runtime/job/compare.h"

#include "compiler/graph_text/formats.h"
#include "tools/command/job_options.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/validation.h"

namespace rulec::command {

ExitStatus runCompare(const Options& options, const Environment& environment) {
  llvm::Expected<job::Options> request = toJobOptions(options);
  if (!request)
    return wrongUsage(environment, llvm::toString(request.takeError()));
  llvm::Expected<validate::Comparison> comparison =
      job::compare(job::Source::ofFile(options.models[0], modelFormats()),
                   job::Source::ofFile(options.models[1], modelFormats()), *request);
  if (!comparison)
    return fail(environment, programName, comparison.takeError());

  printComparison(environment.out, *comparison);
  for (const job::Message& warning : job::warningsAbout(*comparison))
    report(environment, warning);
  if (comparison->agrees())
    return ExitStatus::Success;
  report(environment, options.models[1], Severity::Error, comparison->fault());
  if (const std::optional<job::Message> advice = job::adviceOn(*comparison))
    report(environment, *advice);
  return ExitStatus::Failure;
}

} // namespace rulec::command
