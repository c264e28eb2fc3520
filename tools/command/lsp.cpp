#include "compiler/command/messages.h"
#include "compiler/command/modes.h"
#include "compiler/lsp/server.h"

namespace rulec::command {

ExitStatus runLanguageServer(const Options& /*options*/, const Environment& environment) {
  if (llvm::Error error = lsp::serve(stdin, environment.out))
    return fail(environment, programName, std::move(error));
  return ExitStatus::Success;
}

} // namespace rulec::command
