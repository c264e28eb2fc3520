// The bridge to ONNX's own type and shape inference.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

#include <string>

namespace rulec::onnx_format {

/// As `Dialect::inferResultTypes`.
llvm::Error inferStandardOp(const Node& node, llvm::MutableArrayRef<Type> types);

/// ONNX's string for an encoded `TypeProto`, such as `seq(tensor(float))`; empty if it is incomplete.
Name describeType(llvm::StringRef typeProto);
/// The reverse; empty if `description` is none of ONNX's.
std::string encodeDescribedType(Name description);

} // namespace rulec::onnx_format
