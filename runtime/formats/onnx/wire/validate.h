#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// Protobuf's own limit. Each level of subgraphs takes three levels of messages.
inline constexpr unsigned maxMessageDepth = 100;

/// Checks that `bytes` is a `ModelProto` in which every field that rulec looks at is well formed, so that no
/// later walk can fail or recurse too deep.
llvm::Error validateModel(llvm::StringRef bytes);

} // namespace rulec::onnx_format
