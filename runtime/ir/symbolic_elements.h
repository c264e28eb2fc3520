// What small tensors of integers hold, whether they are constant or computed from sizes.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// Enough for the pads of any tensor, and few enough to follow through every op.
inline constexpr int64_t maxSymbolicElements = 64;

/// The number of elements, if it is known and at most `maxSymbolicElements`.
std::optional<size_t> smallCount(llvm::ArrayRef<Dim> shape);

/// In row-major order, with 0 and 1 for bools. Any may be unknown. Nothing unless the value is known to be a
/// small tensor of integers or bools.
std::optional<llvm::SmallVector<Dim, 8>> elementsOf(const Value& value);

} // namespace rulec
