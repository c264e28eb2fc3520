#pragma once

#include "runtime/ir/model.h"

namespace rulec::mnn_format {

/// The types of a node's results, as far as they are sure. The order of their dims depends on their formats,
/// so those are set along the way, as are the other properties that follow from the op.
void inferResults(const Node& node, llvm::MutableArrayRef<Type> types);

/// MNN lets callers resize any input, so the sizes that those declare are only presumed.
void presumeInputSizes(Model& model);

} // namespace rulec::mnn_format
