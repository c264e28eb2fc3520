// Where ONNX's inference is missing, or more certain than runtimes warrant.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// Each part is null for most ops.
struct ShapeFixes {
  /// Stands in for ONNX's inference.
  llvm::Error (*replace)(const Node& node, llvm::MutableArrayRef<Type> types) = nullptr;

  /// Corrects what ONNX's inference gave.
  void (*amend)(const Node& node, llvm::MutableArrayRef<Type> types) = nullptr;
};

ShapeFixes shapeFixesOf(const OpSchema& schema);

} // namespace rulec::onnx_format
