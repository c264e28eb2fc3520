#pragma once

#include "runtime/ir/executor.h"

namespace rulec::execute {

/// The first call loads the library that `RULEC_ONNXRUNTIME` names, or else the one that the build found.
llvm::Expected<const Executor*> onnxRuntime();

} // namespace rulec::execute
