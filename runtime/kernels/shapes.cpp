#include "runtime/kernels/shapes.h"

#include <numeric>

namespace rulec::kernels {

int64_t product(Ints extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

Shape stridesOf(Ints shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

Shape joined(Ints first, Ints second, Ints third) {
  Shape shape(first);
  llvm::append_range(shape, second);
  llvm::append_range(shape, third);
  return shape;
}

Shape permuted(Ints entries, Ints axes) {
  return Shape(llvm::map_range(axes, [&](int64_t axis) { return entries[axis]; }));
}

std::optional<int64_t> resolveIndex(int64_t index, int64_t count) {
  if (index < -count || index >= count)
    return std::nullopt;
  return index < 0 ? index + count : index;
}

std::optional<Shape> resolveAxes(Ints axes, size_t rank) {
  Shape resolved;
  llvm::SmallVector<bool, 8> isNamed(rank);
  for (const int64_t axis : axes) {
    const std::optional<int64_t> position = resolveIndex(axis, rank);
    if (!position || std::exchange(isNamed[*position], true))
      return std::nullopt;
    resolved.push_back(*position);
  }
  return resolved;
}

Shape axesFrom(size_t first, size_t rank) {
  Shape axes(rank - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

std::optional<Shape> broadcastShapes(Ints a, Ints b) {
  if (a.size() < b.size())
    std::swap(a, b);
  Shape shape(a);
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& extent = shape[a.size() - b.size() + axis];
    if (extent == 1)
      extent = b[axis];
    else if (b[axis] != 1 && b[axis] != extent)
      return std::nullopt;
  }
  return shape;
}

Shape broadcastStrides(Ints shape, size_t rank) {
  Shape strides = stridesOf(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] == 1)
      strides[axis] = 0;
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

} // namespace rulec::kernels
