#pragma once

#include "runtime/ir/model.h"
#include "runtime/ir/shapes.h"

namespace rulec::tflite_format {

/// Covers the ops that compute element by element, move data, reduce, convolve or pool. What it does not
/// know, and all that follows from operands which do not fit together, it leaves open.
void inferResults(const Node& node, llvm::MutableArrayRef<Type> types);

/// The shape that the results would have if each operand of a known rank had the one that `shapeOf` gives.
std::optional<Dims> inferShape(const Node& node, llvm::function_ref<List<Dim>(const Value&)> shapeOf);

} // namespace rulec::tflite_format
