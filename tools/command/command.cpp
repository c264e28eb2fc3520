#include "tools/command/command.h"

#include "runtime/io/files/files.h"
#include "tools/command/heap.h"
#include "tools/command/messages.h"
#include "tools/command/options.h"
#include "tools/command/out_of_memory.h"

namespace rulec::command {

ExitStatus run(llvm::ArrayRef<llvm::StringRef> arguments, const Environment& environment) {
  llvm::Expected<Options> options = parseOptions(arguments);
  if (!options)
    return wrongUsage(environment, llvm::toString(options.takeError()));
  return options->mode->run(*options, environment);
}

int runProcess(int argc, char** argv, BuiltinRules builtin, llvm::ArrayRef<BuiltinFile> builtinFiles) {
  startHeapOnHugePages();
  takeOverSignals();
  exitWhenOutOfMemory();
  llvm::raw_fd_ostream& out = llvm::outs();
  llvm::raw_fd_ostream& err = llvm::errs();
  const Environment environment{
      out, err, builtin, /*exitsAfterwards=*/true, builtinFiles, /*usesCache=*/true};
  ExitStatus status = run(std::vector<llvm::StringRef>(argv + 1, argv + argc), environment);

  if (llvm::Error error = flushResults(environment))
    status = fail(environment, programName, std::move(error));
  // A stream that is destroyed with its error set aborts the process.
  err.clear_error();
  return static_cast<int>(status);
}

} // namespace rulec::command
