#pragma once

#include "runtime/job/options.h"
#include "tools/command/options.h"

namespace rulec::command {

/// What the flags of `--apply` or `--compare` ask of a job. Fails for a value that is misspelled.
llvm::Expected<job::Options> toJobOptions(const Options& options);

} // namespace rulec::command
