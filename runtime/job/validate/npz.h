#pragma once

#include "runtime/ir/executor.h"

namespace rulec::validate {

/// The arrays of a file that `numpy.savez` or `numpy.savez_compressed` wrote.
llvm::Expected<execute::Feed> readNpz(llvm::StringRef path);

} // namespace rulec::validate
