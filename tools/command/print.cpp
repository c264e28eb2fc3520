#include "runtime/io/printing/printer.h"
#include "runtime/ir/inference.h"
#include "tools/command/inputs.h"
#include "tools/command/modes.h"

namespace rulec::command {

ExitStatus runPrint(const Options& options, const Environment& environment) {
  ModelFile file = readModelFile(options.models.front(), options.limits, environment);
  if (!file.model)
    return ExitStatus::Failure;
  inferTypes(*file.model);
  graph_text::printModel(environment.out, *file.model);
  discard(std::move(file.model), environment);
  return checkUnchanged(file, environment);
}

} // namespace rulec::command
