#pragma once

#include "runtime/ir/model.h"

namespace rulec::tflite_format {

/// Covers the ops that compute element by element, move data, reduce, convolve or pool. What it does not
/// know, and all that follows from operands which do not fit together, it leaves open.
void inferResults(const Node& node, llvm::MutableArrayRef<Type> types);

} // namespace rulec::tflite_format
