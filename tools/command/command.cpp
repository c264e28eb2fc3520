#include "tools/command/command.h"

#include "runtime/io/files/files.h"
#include "runtime/support/limits.h"
#include "tools/command/messages.h"
#include "tools/command/options.h"
#include "tools/command/out_of_memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rulec::command {
namespace {

llvm::Error setLimits(const Options& options) {
  processLimits.allowsOutsideData |= options.allowOutsideData;
  for (const llvm::StringRef word : options.limits) {
    const auto [name, text] = word.split('=');
    uint64_t value = 0;
    if (text.getAsInteger(10, value))
      return failure("--limit needs a name and a whole number, as in 'rewrites=100000', not '{}'", word);
    if (llvm::Error error = setLimit(name, value))
      return error;
  }
  return llvm::Error::success();
}

} // namespace

ExitStatus run(llvm::ArrayRef<llvm::StringRef> arguments, const Environment& environment) {
  llvm::Expected<Options> options = parseOptions(arguments);
  if (!options)
    return wrongUsage(environment, llvm::toString(options.takeError()));
  const llvm::SaveAndRestore earlier(processLimits);
  if (llvm::Error error = setLimits(*options))
    return wrongUsage(environment, llvm::toString(std::move(error)));
  return options->mode->run(*options, environment);
}

int runProcess(int argc, char** argv, BuiltinRules builtin, llvm::ArrayRef<BuiltinFile> builtinFiles) {
  takeOverSignals();
  exitWhenOutOfMemory();
  llvm::raw_fd_ostream& out = llvm::outs();
  llvm::raw_fd_ostream& err = llvm::errs();
  const Environment environment{out, err, builtin, /*exitsAfterwards=*/true, builtinFiles};
  ExitStatus status = run(std::vector<llvm::StringRef>(argv + 1, argv + argc), environment);

  if (llvm::Error error = flushResults(environment))
    status = fail(environment, programName, std::move(error));
  // A stream that is destroyed with its error set aborts the process.
  err.clear_error();
  return static_cast<int>(status);
}

} // namespace rulec::command
