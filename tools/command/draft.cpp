#include "tools/inspect/draft/draft.h"

#include "runtime/ir/inference.h"
#include "runtime/ir/naming.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"

namespace rulec::command {

ExitStatus runDraft(const Options& options, const Environment& environment) {
  if (options.from.empty() || options.to.empty())
    return wrongUsage(environment,
                      fmt::format("{} is missing: rulec --draft {}", options.from.empty() ? "--from" : "--to",
                                  options.mode->usage));
  const ModelFile file = readModelFile(options.models.front(), options.limits, environment);
  if (!file.model)
    return ExitStatus::Failure;
  inferTypes(*file.model);
  assignNames(*file.model);
  llvm::Expected<std::string> text = draft::draftRule(*file.model, options.from, options.to);
  if (!text)
    return fail(environment, options.models.front(), text.takeError());
  environment.out << *text;
  return checkUnchanged(file, environment);
}

} // namespace rulec::command
