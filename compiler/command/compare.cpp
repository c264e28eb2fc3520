#include "compiler/command/inputs.h"
#include "compiler/command/messages.h"
#include "compiler/command/modes.h"
#include "compiler/command/preparation.h"
#include "compiler/command/validation.h"

namespace rulec::command {

ExitStatus runCompare(const Options& options, const Environment& environment) {
  llvm::Expected<prepare::Preparation> preparation = parsePreparation(options);
  if (!preparation)
    return wrongUsage(environment, llvm::toString(preparation.takeError()));
  validate::Settings settings;
  settings.sizes = preparation->sizes;
  if (const ExitStatus status = loadSettings(options, environment, settings); status != ExitStatus::Success)
    return status;

  ModelFile first = readModelFile(options.models[0], environment);
  ModelFile second = first.model ? readModelFile(options.models[1], environment) : ModelFile();
  if (!second.model)
    return ExitStatus::Failure;
  llvm::Expected<validate::Comparison> comparison =
      validate::compareModels(std::move(first.model), std::move(second.model), settings);
  if (llvm::Error error = second.origin.checkUnchanged(first.origin.checkUnchanged()))
    return fail(environment, programName, llvm::joinErrors(std::move(error), comparison.takeError()));
  if (!comparison)
    return fail(environment, options.models[0], comparison.takeError());
  printComparison(environment, *comparison);
  return comparison->agrees() ? ExitStatus::Success
                              : fail(environment, options.models[1], failure("{}", comparison->fault()));
}

} // namespace rulec::command
