// Arithmetic on the shapes and axes of constants.
#pragma once

#include "runtime/tensor/tensor.h"

namespace rulec::kernels {

using Shape = Tensor::Shape;
using Ints = llvm::ArrayRef<int64_t>;

/// `extents` must be some of those of one tensor, so that their product fits.
int64_t product(Ints extents);
/// In elements, for row-major order.
Shape stridesOf(Ints shape);
Shape joined(Ints first, Ints second, Ints third = {});
/// The entries at `axes`, which must exist.
Shape permuted(Ints entries, Ints axes);

/// A position among `count`, where a negative one counts from the end.
std::optional<int64_t> resolveIndex(int64_t index, int64_t count);
/// Nothing if an axis is out of range or named twice.
std::optional<Shape> resolveAxes(Ints axes, size_t rank);
/// The axes from `first` up to `rank`.
Shape axesFrom(size_t first, size_t rank);

/// By NumPy's rules.
std::optional<Shape> broadcastShapes(Ints a, Ints b);
/// The strides that read `shape` as if it were broadcast to a shape of `rank`.
Shape broadcastStrides(Ints shape, size_t rank);

} // namespace rulec::kernels
