#pragma once

#include "runtime/ir/dim.h"
#include "runtime/support/name.h"
#include "runtime/tensor/dtype.h"

namespace rulec {

class Tensor;

/// What is known of a value ahead of time. The default knows nothing.
struct Type {
  DType dtype = DType::Unknown;
  bool hasRank = false;
  bool hasElements = false;
  /// A bit for each axis whose size is only presumed: it rests on what the file says of a size that a caller
  /// may change. The last bit stands for all later axes too.
  uint8_t presumedAxes = 0;
  /// For `DType::Opaque`: the dialect's own description of the type.
  Name opaque;
  /// From `DimTable::shape`. Empty without `hasRank`.
  List<Dim> shape;
  /// With `hasElements`: what a small tensor of integers or bools holds, as far as that follows from sizes,
  /// in row-major order. Also from `DimTable::shape`.
  List<Dim> elements;

  static Type unranked(DType dtype) { return {dtype, false, false, 0, {}, {}, {}}; }
  static Type described(Name opaque) { return {DType::Opaque, false, false, 0, opaque, {}, {}}; }
  static Type ranked(DType dtype, llvm::ArrayRef<Dim> dims, DimTable& table) {
    return {dtype, true, false, 0, {}, table.shape(dims), {}};
  }
  static Type of(const Tensor& tensor, DimTable& table);

  static constexpr uint8_t allAxes = UINT8_MAX;
  static uint8_t bitOfAxis(size_t axis) { return 1 << std::min<size_t>(axis, 7); }

  /// The same knowledge, which does not make unknown parts equal.
  bool operator==(const Type& other) const {
    return scalars() == other.scalars() && (!hasRank || shape.isSameAs(other.shape)) &&
           (!hasElements || elements.isSameAs(other.elements));
  }
  /// All that comes before the lists, as one word whose low byte is the dtype.
  uint64_t scalars() const {
    static_assert(offsetof(Type, shape) == sizeof(uint64_t));
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const void*>(this), sizeof(word));
    return word;
  }
};

/// The shape, with the sizes that are only presumed left unknown.
List<Dim> fixedShape(const Type& type, DimTable& table);

/// Whether no tensor can have both types.
bool provablyDiffer(const Type& a, const Type& b, DimTable& table);

/// `preferred`, with what it leaves open taken from `other`; a number also beats an expression.
/// If the two provably differ, `other` is stale and adds nothing.
Type combine(const Type& preferred, const Type& other, DimTable& table);

/// In the syntax of rules: `f32[batch, 3, _]`, `f32` for unknown rank, `_` for an unknown dtype.
std::string toString(const Type& type, const DimTable& table);

} // namespace rulec
