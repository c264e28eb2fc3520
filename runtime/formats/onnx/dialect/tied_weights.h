#pragma once

#include "runtime/ir/graph.h"

namespace rulec::onnx_format {

/// ONNX Runtime's quantizer transposes in place the initializer that a Gemm reads by columns, which ruins it
/// for its other readers. This tells whether handing the readers of `old` to `substitute` would set that up.
bool tiesTransposedWeight(const Value& old, const Value& substitute);

} // namespace rulec::onnx_format
