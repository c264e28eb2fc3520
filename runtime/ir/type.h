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
  /// For `DType::Opaque`: the dialect's own description of the type.
  Name opaque;
  /// From `DimTable::shape`. Empty without `hasRank`.
  List<Dim> shape;
  /// With `hasElements`: what a small tensor of integers or bools holds, as far as that follows from sizes,
  /// in row-major order. Also from `DimTable::shape`.
  List<Dim> elements;

  static Type unranked(DType dtype) { return {dtype, false, false, {}, {}, {}}; }
  static Type described(Name opaque) { return {DType::Opaque, false, false, opaque, {}, {}}; }
  static Type ranked(DType dtype, llvm::ArrayRef<Dim> dims, DimTable& table) {
    return {dtype, true, false, {}, table.shape(dims), {}};
  }
  static Type of(const Tensor& tensor, DimTable& table);

  /// The same knowledge, which does not make unknown parts equal.
  bool operator==(const Type& other) const {
    return dtype == other.dtype && hasRank == other.hasRank && opaque == other.opaque &&
           (!hasRank || shape.isSameAs(other.shape)) && hasElements == other.hasElements &&
           (!hasElements || elements.isSameAs(other.elements));
  }
};

/// Whether no tensor can have both types.
bool provablyDiffer(const Type& a, const Type& b, DimTable& table);

/// `preferred`, with what it leaves open taken from `other`; a number also beats an expression.
/// If the two provably differ, `other` is stale and adds nothing.
Type combine(const Type& preferred, const Type& other, DimTable& table);

/// In the syntax of rules: `f32[batch, 3, _]`, `f32` for unknown rank, `_` for an unknown dtype.
std::string toString(const Type& type, const DimTable& table);

} // namespace rulec
