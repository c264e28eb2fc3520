// Symbolic inference of shapes, and of the elements of small tensors. All that it finds holds in every run
// that does not fail, whatever sizes the symbols have.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec::onnx_format {

class Site;

/// False, with the results untouched, if it has nothing to say or the node looks invalid. Reporting that is
/// left to ONNX's own inference.
using ShapeFunction = bool (*)(Site& site);

/// Null for an op that is left to ONNX.
ShapeFunction shapeFunctionOf(const OpSchema& schema);

/// Calls `function`. It leaves open those dtypes that the schema implies.
bool inferSymbolically(ShapeFunction function, const Node& node, llvm::MutableArrayRef<Type> types);

/// The last step for any op, once dtypes are settled: forgets elements that might not fit their dtype, and
/// gives a symbol to each size that neither `types` nor the results know.
void completeTypes(const Node& node, llvm::MutableArrayRef<Type> types);

} // namespace rulec::onnx_format
