#include "runtime/ir/symbolic_elements.h"

#include "runtime/kernels/elements.h"

namespace rulec {

std::optional<size_t> smallCount(llvm::ArrayRef<Dim> shape) {
  int64_t count = 1;
  for (const Dim size : shape) {
    if (!size.isNumber() || size.value() < 0 || size.value() > maxSymbolicElements)
      return std::nullopt;
    count *= size.value();
    if (count > maxSymbolicElements)
      return std::nullopt;
  }
  return count;
}

std::optional<llvm::SmallVector<Dim, 8>> elementsOf(const Value& value) {
  const Type& type = value.type;
  if (!type.hasRank || (!isInteger(type.dtype) && type.dtype != DType::Bool))
    return std::nullopt;
  const std::optional<size_t> count = smallCount(type.shape.array());
  if (!count)
    return std::nullopt;
  if (!value.constant && type.hasElements && type.elements.size() == *count)
    return llvm::SmallVector<Dim, 8>(type.elements.array());

  llvm::SmallVector<Dim, 8> elements(*count);
  for (size_t i = 0; value.constant && i < *count; ++i)
    if (const std::optional<int64_t> number = kernels::intAt(*value.constant, i))
      elements[i] = Dim::number(*number);
  return elements;
}

} // namespace rulec
