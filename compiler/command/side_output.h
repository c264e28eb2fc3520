// The file of `--stats`, `--report` or `--depfile`. A forgotten name must not cost the user the file that
// follows the flag.
#pragma once

#include "compiler/command/inputs.h"

namespace rulec::command {

/// What else a run reads or writes.
struct FilesInUse {
  std::vector<std::string> paths;
  /// For its data files.
  const ModelFile* input = nullptr;
};

/// Call it once the inputs are known, before the work starts. It reports its own failure.
ExitStatus checkSideOutput(llvm::StringRef flag, llvm::StringRef path, const FilesInUse& inUse,
                           const Environment& environment);

} // namespace rulec::command
