#pragma once

#include "runtime/dialects/onnx/ops/record.h"

namespace rulec::onnx_format {

/// Adds to a schema what its op's record says of traits and parameters.
void completeSchema(OpSchema& schema, const OpRecord& record, Arena& arena);

} // namespace rulec::onnx_format
