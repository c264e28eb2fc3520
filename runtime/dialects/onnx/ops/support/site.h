// What the functions that give an op its types see of their node.
#pragma once

#include "runtime/ir/geometry.h"
#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"
#include "runtime/ir/symbolic_elements.h"

namespace rulec::onnx_format {

using Numbers = llvm::SmallVector<int64_t, 8>;
using Axes = llvm::SmallVector<size_t, 8>;

inline const Dim zero = Dim::number(0);
inline const Dim one = Dim::number(1);

/// A node whose form has been checked. Arguments are read by name, wherever the op's version keeps them.
class Site {
public:
  Site(const Node& node, llvm::MutableArrayRef<Type> types)
      : node(node), dims(node.graph()->model().dims()), types(types) {}

  const Node& node;
  DimTable& dims;
  /// One for each result.
  const llvm::MutableArrayRef<Type> types;

  int64_t version() const { return node.schema->sinceOpset; }

  std::optional<Dims> shape(size_t operand = 0) const;
  /// Nothing unless the operand is a small tensor of integers or bools. Any element may be unknown.
  std::optional<Dims> elements(size_t operand = 0) const;
  /// Those of the first operand, unless it has none, in which case its other sizes might be anything.
  std::optional<Dims> someElements() const;

  bool has(llvm::StringRef name) const { return gives(node, name); }
  std::optional<int64_t> integer(llvm::StringRef name) { return intOf(node, name, arena_); }
  llvm::StringRef text(llvm::StringRef name) { return stringOf(node, name, arena_); }
  std::optional<List<double>> reals(llvm::StringRef name);
  /// A list that is stored in the model, of any length.
  std::optional<List<int64_t>> constants(llvm::StringRef name) { return intsOf(node, name, arena_); }
  /// A list of known length, which may be computed.
  std::optional<Dims> list(llvm::StringRef name);
  /// Likewise, if all of it is known.
  std::optional<Numbers> numbers(llvm::StringRef name);
  std::optional<size_t> axis(size_t rank) { return axisIndex(integer("axis"), rank); }
  /// Nothing if one is out of range or repeated.
  std::optional<Axes> axes(size_t rank, llvm::StringRef name = "axes");

  bool isPositive(Dim dim) const { return geometry::isPositive(dim, dims); }
  bool isNonNegative(Dim dim) const { return geometry::isNonNegative(dim, dims); }

  /// For a size without which the node fails. That tells something about every run only if the node always
  /// runs.
  void requirePositive(Dim size) const;
  void requireEqual(Dim a, Dim b) const;
  void requireDivisible(Dim dividend, Dim divisor) const;
  /// Sizes of which neither can be 1 are required to be equal.
  std::optional<Dims> broadcast(llvm::ArrayRef<Dim> a, llvm::ArrayRef<Dim> b) const;

  void setDType(DType dtype) { types.front().dtype = dtype; }
  /// Elements that do not fill the shape are dropped. False if a size is negative.
  bool yield(llvm::ArrayRef<Dim> shape, const std::optional<Dims>& elements = std::nullopt,
             size_t result = 0);

private:
  bool alwaysRuns() const;

  Arena arena_;
};

/// The distances between neighbours along each axis of a small tensor.
Numbers stridesOf(llvm::ArrayRef<Dim> shape);
/// The elements of a tensor of `shape` that lie in `source` from `offset` on, `strides` apart. Nothing unless
/// it is small.
std::optional<Dims> viewOf(llvm::ArrayRef<Dim> source, llvm::ArrayRef<Dim> shape, int64_t offset,
                           llvm::ArrayRef<int64_t> strides);
/// The elements of an operand, broadcast to `shape`.
std::optional<Dims> broadcastElements(const Site& site, size_t operand, llvm::ArrayRef<Dim> shape);

} // namespace rulec::onnx_format
