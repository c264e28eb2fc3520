// What rules need to know of ONNX's ops, but ONNX says only in prose or not at all.
#pragma once

#include "runtime/ir/schema.h"

namespace rulec::onnx_format {

/// Gives a schema its properties, the kinds of named operands, aliases, defaults, and the parameters that
/// only other versions of the op have.
void completeSchema(OpSchema& schema, Arena& arena);

} // namespace rulec::onnx_format
