// Models and parts of nodes in the form in which ONNX's library takes them.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>
#include <onnx/onnx_pb.h>

namespace rulec::onnx_format {

/// ONNX reads the elements only of sizes, axes and the like.
bool isWorthPassing(const Tensor& tensor);

/// Has the elements only if they are worth passing.
void toProto(const Tensor& tensor, onnx::TensorProto& proto);
/// Sets the type and the value, unless that is a subgraph.
void toProto(const Attribute& attribute, onnx::AttributeProto& proto);

llvm::Error parseModel(llvm::StringRef bytes, onnx::ModelProto& proto);

} // namespace rulec::onnx_format
