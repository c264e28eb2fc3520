// How quantization passes to the values that a rewrite builds.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::tflite_format {

/// As opposed to indices and sizes.
bool holdsData(const Use& operand);

/// `Dialect::settleProperties`. A value is quantized as the rule says, or like the one that it replaces, or
/// like the data that its op only moves. Fails for integers that are left without the scale that they need.
llvm::Error settleQuantization(Value& built, const Value* replaced);

/// `Dialect::takeProperties`. Where it is not certain which axis the scales of `original` belong to in
/// `value`, that gets none, and the rewrite is refused unless the rule goes on to state one.
void takeQuantization(Value& value, const Value& original);

} // namespace rulec::tflite_format
