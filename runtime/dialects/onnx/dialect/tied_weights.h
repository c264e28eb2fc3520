#pragma once

#include "runtime/ir/planned_change.h"

namespace rulec::onnx_format {

/// ONNX Runtime's quantizer transposes in place the initializer that a Gemm reads by columns, which ruins it
/// for its other readers. This tells whether `change` would set that up.
bool tiesTransposedWeight(const PlannedChange& change);

} // namespace rulec::onnx_format
