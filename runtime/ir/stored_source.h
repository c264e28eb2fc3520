// A glance at the constant behind a value, in constant time, whether or not it has been folded yet.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

inline bool isComputedFloat(const Value* value) {
  return value && !value->constant && mayBeFloat(value->type.dtype);
}

/// Goes back through the few ops, such as a Transpose or a Cast, that made `value` from one other. It stops
/// at a constant, and at a value that holds no floats.
const Value& sourceOf(const Value& value);

/// As many as fit a block; none if they are no numbers.
llvm::SmallVector<double, 0> firstElementsOf(const Tensor& tensor);

} // namespace rulec
