#include "compiler/command/command.h"

#include "compiler/command/messages.h"
#include "compiler/command/options.h"

namespace rulec::command {

ExitStatus run(llvm::ArrayRef<llvm::StringRef> arguments, const Environment& environment) {
  llvm::Expected<Options> options = parseOptions(arguments);
  if (!options)
    return wrongUsage(environment, llvm::toString(options.takeError()));
  return options->mode->run(*options, environment);
}

int runProcess(int argc, char** argv, BuiltinRules builtin, llvm::ArrayRef<BuiltinFile> builtinFiles) {
  llvm::raw_fd_ostream& out = llvm::outs();
  llvm::raw_fd_ostream& err = llvm::errs();
  const Environment environment{out, err, builtin, /*exitsAfterwards=*/true, builtinFiles};
  ExitStatus status = run(std::vector<llvm::StringRef>(argv + 1, argv + argc), environment);

  out.flush();
  if (out.has_error())
    status = fail(environment, programName, failure("cannot write the output: {}", out.error().message()));
  // A stream that is destroyed with its error set aborts the process.
  out.clear_error();
  err.clear_error();
  return static_cast<int>(status);
}

} // namespace rulec::command
