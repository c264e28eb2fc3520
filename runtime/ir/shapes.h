// What the type inference of every dialect does with shapes that may be symbolic.
#pragma once

#include "runtime/ir/dim.h"

#include <llvm/ADT/SmallVector.h>

namespace rulec {

using Dims = llvm::SmallVector<Dim, 8>;

/// `axis`, which may count from the end, as an index below `rank`.
std::optional<size_t> axisIndex(std::optional<int64_t> axis, size_t rank);

/// Nothing unless `axes` names each axis once.
std::optional<Dims> permuteShape(llvm::ArrayRef<Dim> shape, llvm::ArrayRef<int64_t> axes);

/// By NumPy's rules. Nothing if two numbers clash.
std::optional<Dims> broadcastShapes(llvm::ArrayRef<Dim> a, llvm::ArrayRef<Dim> b, DimTable& dims);

} // namespace rulec
