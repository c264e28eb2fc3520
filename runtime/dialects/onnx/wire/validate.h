#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// Each level of subgraphs takes three levels of messages, and a type in the innermost a few more.
inline size_t maxMessageDepth(size_t maxSubgraphs) { return (3 * maxSubgraphs) + 6; }

/// Checks that `bytes` is a `ModelProto` in which every field that rulec looks at is well formed, so that no
/// later walk can fail or recurse too deep.
llvm::Error validateModel(llvm::StringRef bytes, size_t maxSubgraphs);

} // namespace rulec::onnx_format
