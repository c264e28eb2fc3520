#include "runtime/ir/shapes.h"

#include "runtime/kernels/shapes.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {

std::optional<size_t> axisIndex(std::optional<int64_t> axis, size_t rank) {
  return axis ? kernels::resolveIndex(*axis, static_cast<int64_t>(rank)) : std::nullopt;
}

std::optional<Dims> permuteShape(llvm::ArrayRef<Dim> shape, llvm::ArrayRef<int64_t> axes) {
  const std::optional<kernels::Shape> sources = kernels::resolveAxes(axes, shape.size());
  if (!sources || sources->size() != shape.size())
    return std::nullopt;
  return Dims(llvm::map_range(*sources, [&](int64_t source) { return shape[source]; }));
}

std::optional<Dims> broadcastShapes(llvm::ArrayRef<Dim> a, llvm::ArrayRef<Dim> b, DimTable& dims) {
  const Dim one = Dim::number(1);
  Dims shape(std::max(a.size(), b.size()) - a.size(), one);
  shape.append(a.begin(), a.end());
  for (auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(b))) {
    if (size.isNumber() && other.isNumber() && size != other && size != one && other != one)
      return std::nullopt;
    size = dims.broadcast(size, other);
  }
  return shape;
}

} // namespace rulec
