#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/editor/server/server.h"

namespace rulec::command {

ExitStatus runLanguageServer(const Options& options, const Environment& environment) {
  if (llvm::Error error = lsp::serve(stdin, environment.out, options.limits))
    return fail(environment, programName, std::move(error));
  return ExitStatus::Success;
}

} // namespace rulec::command
