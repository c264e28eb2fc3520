#include "runtime/dialects/onnx/ops/support/defaults.h"

namespace rulec::onnx_format {

Count rankOf(const Node& node, size_t operand) {
  const std::optional<List<Dim>> shape = shapeOf(node, operand);
  return shape ? Count(shape->size()) : std::nullopt;
}

Count lengthOf(const Node& node, llvm::StringRef name, Arena& arena) {
  if (!gives(node, name))
    return std::nullopt;
  if (const std::optional<List<int64_t>> list = intsOf(node, name, arena))
    return list->size();
  const Parameter* parameter = node.schema->find(Name(name));
  if (!parameter || parameter->storage != Storage::Operand || rankOf(node, parameter->position) != 1)
    return std::nullopt;
  const Dim length = (*shapeOf(node, parameter->position))[0];
  const bool isUsable = length.isNumber() && length.value() >= 0 && length.value() <= longestShapeList;
  return isUsable ? Count(length.value()) : std::nullopt;
}

Default intList(Count count, Arena& arena, llvm::function_ref<int64_t(size_t)> element) {
  return count ? Default(toWord(List<int64_t>::generate(arena, *count, element))) : std::nullopt;
}

Default repeated(int64_t value, Count count, Arena& arena) {
  return intList(count, arena, [&](size_t) { return value; });
}

Default firstAxes(Count count, Arena& arena) {
  return intList(count, arena, [](size_t axis) { return static_cast<int64_t>(axis); });
}

Default everyAxis(const Node& node, Arena& arena) { return firstAxes(rankOf(node), arena); }

} // namespace rulec::onnx_format
