#pragma once

#include "runtime/ir/model.h"

namespace rulec {

/// By function: an estimate of the bytes that the model gains if every call of it is inlined, and every call
/// of each function that adds less. So inlining all functions up to some figure adds at most that figure.
using InliningGrowth = llvm::DenseMap<const Graph*, int64_t>;

/// Leaves out the functions that lead to recursion.
InliningGrowth estimateInliningGrowth(const Model& model);

} // namespace rulec
