#include "runtime/ir/type.h"

#include "runtime/tensor/tensor.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec {
namespace {

Dim combine(Dim preferred, Dim other) {
  const bool otherKnowsMore = preferred.isUnknown() || (other.isNumber() && !preferred.isNumber());
  return otherKnowsMore ? other : preferred;
}

List<Dim> combine(List<Dim> preferred, List<Dim> other, DimTable& table) {
  if (preferred.isSameAs(other) || preferred.size() != other.size())
    return preferred;
  llvm::SmallVector<Dim, 8> dims;
  for (size_t i = 0; i < preferred.size(); ++i)
    dims.push_back(combine(preferred[i], other[i]));
  return table.shape(dims);
}

} // namespace

Type Type::of(const Tensor& tensor, DimTable& table) {
  return ranked(tensor.dtype(), llvm::map_to_vector<8>(tensor.shape(), Dim::number), table);
}

List<Dim> fixedShape(const Type& type, DimTable& table) {
  llvm::SmallVector<Dim, 8> sizes;
  for (const auto [axis, size] : llvm::enumerate(type.shape.array()))
    sizes.push_back((type.presumedAxes & Type::bitOfAxis(axis)) != 0 ? Dim() : size);
  return table.shape(sizes);
}

bool provablyDiffer(const Type& a, const Type& b, DimTable& table) {
  // Two opaque descriptions prove nothing: one may just say more than the other.
  if (a.dtype != b.dtype && a.dtype != DType::Unknown && b.dtype != DType::Unknown)
    return true;
  if (!a.hasRank || !b.hasRank || a.shape.isSameAs(b.shape))
    return false;
  if (a.shape.size() != b.shape.size())
    return true;
  for (size_t axis = 0; axis < a.shape.size(); ++axis)
    if (!table.equal(a.shape[axis], b.shape[axis]).value_or(true))
      return true;
  return false;
}

Type combine(const Type& preferred, const Type& other, DimTable& table) {
  if (preferred == other || provablyDiffer(preferred, other, table))
    return preferred;

  Type type = preferred;
  if (type.dtype == DType::Unknown)
    type.dtype = other.dtype;
  if (!type.opaque)
    type.opaque = other.opaque;
  if (!other.hasRank)
    return type;
  type.shape = type.hasRank ? combine(type.shape, other.shape, table) : other.shape;
  type.hasRank = true;
  for (size_t axis = 0; other.presumedAxes != 0 && axis < type.shape.size(); ++axis)
    if (!preferred.hasRank || type.shape[axis] != preferred.shape[axis])
      type.presumedAxes |= other.presumedAxes & Type::bitOfAxis(axis);
  if (!other.hasElements)
    return type;
  type.elements = type.hasElements ? combine(type.elements, other.elements, table) : other.elements;
  type.hasElements = true;
  return type;
}

std::string toString(const Type& type, const DimTable& table) {
  std::string text = type.dtype == DType::Unknown ? "_" : spelling(type.dtype).str();
  if (!type.hasRank)
    return text;
  const auto dims = llvm::map_to_vector(type.shape.array(), [&](Dim dim) { return table.str(dim); });
  return text + "[" + llvm::join(dims, ", ") + "]";
}

} // namespace rulec
