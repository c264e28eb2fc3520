#include "runtime/dialects/onnx/ops/support/corrections.h"

#include "runtime/support/error.h"

namespace rulec::onnx_format {

llvm::Error checkBetween(Site& site, llvm::StringRef name, int64_t least, int64_t most) {
  const std::optional<int64_t> value = site.integer(name);
  if (value && (*value < least || *value > most))
    return failure("'{}' must be from {} to {}, not {}", name, least, most, *value);
  return llvm::Error::success();
}

void forgetSizesWhere(Site& site, llvm::function_ref<bool(size_t axis, Dim size)> isInDoubt) {
  for (Type& type : site.types) {
    if (!type.hasRank)
      continue;
    Dims shape(type.shape.array());
    for (auto [axis, size] : llvm::enumerate(shape))
      if (isInDoubt(axis, size))
        size = Dim();
    type.shape = site.dims.shape(shape);
  }
}

void forgetSizes(Site& site) {
  forgetSizesWhere(site, [](size_t, Dim) { return true; });
}

void forgetShapes(Site& site) {
  for (Type& type : site.types)
    type = Type::unranked(type.dtype);
}

void correctOldAxes(Site& site) {
  if (site.version() >= 11)
    return;
  const List<int64_t> axes = site.constants("axes").value_or(List<int64_t>());
  if (site.integer("axis").value_or(0) < 0 || llvm::any_of(axes, [](int64_t axis) { return axis < 0; }))
    forgetShapes(site);
}

} // namespace rulec::onnx_format
