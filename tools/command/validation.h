// What `--compare` and `--validate` both show.
#pragma once

#include "runtime/job/validate/comparison.h"

#include <llvm/Support/raw_ostream.h>

namespace rulec::command {

/// The inputs, and the largest difference of each output.
void printComparison(llvm::raw_ostream& out, const validate::Comparison& comparison);

} // namespace rulec::command
