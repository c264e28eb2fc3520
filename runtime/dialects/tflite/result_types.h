// The types of an op's results, from its body.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::tflite_format {

/// Adds to `inferByBody` what a body cannot know: that a stated dtype stands, and which sizes are only
/// presumed. Where no body takes the operands, it leaves the shapes open.
void inferResults(const Node& node, llvm::MutableArrayRef<Type> types);

/// The shape that `result` would have if each operand of a known rank had the one that `shapeOf` gives. Empty
/// if that is not known.
List<Dim> shapeGiven(llvm::function_ref<List<Dim>(const Value&)> shapeOf, const Value& result);

} // namespace rulec::tflite_format
