#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// Rejects the invalid nodes on which ONNX's inference would divide by zero, read out of bounds or make up a
/// shape.
using Guard = llvm::Error (*)(const Node& node);

/// Null for most ops.
Guard guardOf(llvm::StringRef op);

} // namespace rulec::onnx_format
