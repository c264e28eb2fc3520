#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/preparation.h"
#include "tools/command/validation.h"

namespace rulec::command {

ExitStatus runCompare(const Options& options, const Environment& environment) {
  llvm::Expected<prepare::Preparation> preparation = parsePreparation(options);
  if (!preparation)
    return wrongUsage(environment, llvm::toString(preparation.takeError()));
  validate::Settings settings;
  settings.sizes = preparation->sizes;
  settings.trustsShapes = preparation->trustsShapes;
  if (const ExitStatus status = loadSettings(options, environment, settings); status != ExitStatus::Success)
    return status;

  ModelFile first = readModelFile(options.models[0], options.limits, environment);
  ModelFile second =
      first.model ? readModelFile(options.models[1], options.limits, environment) : ModelFile();
  if (!second.model)
    return ExitStatus::Failure;
  llvm::Expected<validate::Finding> finding = validate::compareModels(
      [&] { return first.format->read(options.models[0], options.limits); },
      [&] { return second.format->read(options.models[1], options.limits); }, settings);
  if (llvm::Error error = second.origin.checkUnchanged(first.origin.checkUnchanged()))
    return fail(environment, programName, llvm::joinErrors(std::move(error), finding.takeError()));
  if (!finding)
    return fail(environment, options.models[0], finding.takeError());
  const validate::Comparison& comparison = finding->comparison;
  printComparison(environment, comparison);
  if (comparison.agrees())
    return ExitStatus::Success;
  fail(environment, options.models[1], failure("{}", comparison.fault()));
  adviseOnGap(environment, comparison);
  return ExitStatus::Failure;
}

} // namespace rulec::command
