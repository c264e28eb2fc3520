// The file of `--stats`, `--report` or `--depfile`. A forgotten name must not cost the user the file that
// follows the flag.
#pragma once

#include "tools/command/command.h"

namespace rulec::command {

/// Call it before the work starts, with all else that the run reads or writes. It reports its own failure.
ExitStatus checkSideOutput(llvm::StringRef flag, llvm::StringRef path, llvm::ArrayRef<std::string> inUse,
                           const Environment& environment);

} // namespace rulec::command
