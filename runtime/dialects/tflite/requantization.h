// What rules may do to the quantization of a tensor that is in the model already.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::tflite_format {

/// `Dialect::checkPropertyChange`
llvm::Error checkRequantization(const Value& before, const Value& after);

/// Whether an operand or a result of the node has other scales than the file gave it.
bool touchesNewScales(const Node& node);

} // namespace rulec::tflite_format
