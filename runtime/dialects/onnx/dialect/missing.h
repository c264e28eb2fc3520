#pragma once

#include "runtime/ir/schema.h"

namespace rulec::onnx_format {

/// Adds the parameters that only other versions of the op have, as `Storage::Missing`.
void addMissingParameters(OpSchema& schema, Arena& arena);

} // namespace rulec::onnx_format
