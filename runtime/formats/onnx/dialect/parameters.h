// What rules need to know of ONNX's ops, but ONNX says only in prose or not at all.
#pragma once

#include "runtime/ir/schema.h"

namespace rulec::onnx_format {

/// Takes the versions of one op, oldest first. Gives them their properties, the kinds of named operands,
/// aliases, defaults, and each other's parameters.
void completeSchemas(llvm::MutableArrayRef<OpSchema> versions, Arena& arena);

} // namespace rulec::onnx_format
