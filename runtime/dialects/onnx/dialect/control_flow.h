// The types that pass into and out of the subgraphs of If, Loop and Scan.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

llvm::Error inferIf(const Node& node, llvm::MutableArrayRef<Type> types);
llvm::Error inferLoop(const Node& node, llvm::MutableArrayRef<Type> types);
llvm::Error inferScan(const Node& node, llvm::MutableArrayRef<Type> types);

/// What holds for the inputs of `body` in every iteration.
void inferBodyInputs(const Node& node, const Graph& body, llvm::MutableArrayRef<Type> types);

} // namespace rulec::onnx_format
