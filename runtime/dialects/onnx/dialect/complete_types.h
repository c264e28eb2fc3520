#pragma once

#include "runtime/ir/graph.h"

namespace rulec::onnx_format {

/// The last step of inference for any op, once dtypes are settled: forgets elements that might not fit their
/// dtype, and gives a symbol to each size that neither `types` nor the results know.
void completeTypes(const Node& node, llvm::MutableArrayRef<Type> types);

} // namespace rulec::onnx_format
