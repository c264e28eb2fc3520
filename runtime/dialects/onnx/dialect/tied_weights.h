#pragma once

#include "runtime/ir/planned_change.h"

namespace rulec::onnx_format {

/// ONNX Runtime's quantizer transposes in place the initializer that a Gemm reads by columns, which ruins it
/// for its other readers. This tells whether `change` would set that up.
bool tiesTransposedWeight(const PlannedChange& change);
/// As `Dialect::mayForbid`: false if no Gemm is near.
bool mayTieTransposedWeight(llvm::ArrayRef<Node*> built, const Value& old, const Value& substitute);

} // namespace rulec::onnx_format
