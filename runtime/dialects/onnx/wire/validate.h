#pragma once

#include "runtime/support/limits.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// Each level of subgraphs takes three levels of messages, and a type in the innermost a few more.
inline size_t maxMessageDepth() { return 3 * processLimits.subgraphs + 6; }

/// Checks that `bytes` is a `ModelProto` in which every field that rulec looks at is well formed, so that no
/// later walk can fail or recurse too deep.
llvm::Error validateModel(llvm::StringRef bytes);

} // namespace rulec::onnx_format
