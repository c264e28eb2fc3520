// Kernels that combine the elements along axes. Like the element-wise ones, they compute in double if the
// operand or the result is a float, and otherwise in int64. A negative axis counts from the end.
#pragma once

#include "runtime/kernels/elementwise.h"

namespace rulec::kernels {

struct Reduction {
  /// Taken to be associative and commutative.
  const BinaryOp& op;
  /// The result for no elements, if there is one.
  std::optional<int64_t> identity;
};

std::optional<Tensor> reduce(const Reduction& reduction, const Tensor& tensor, Ints axes, bool keepAxes,
                             DType dtype, const Limits& limits);

enum class Extremum : uint8_t { FirstMin, LastMin, FirstMax, LastMax };

/// Positions along `axis`, as i64. Nothing if there is a NaN.
std::optional<Tensor> findExtremum(Extremum extremum, const Tensor& tensor, int64_t axis, bool keepAxis,
                                   const Limits& limits);

struct ScanOrder {
  /// An element does not count towards its own result.
  bool isExclusive = false;
  bool isReversed = false;
};

/// Running totals, rounded to the tensor's dtype at each step. The reduction must have an identity.
std::optional<Tensor> scan(const Reduction& reduction, const Tensor& tensor, int64_t axis, ScanOrder order,
                           const Limits& limits);

/// NumPy's `matmul`.
std::optional<Tensor> matmul(const Tensor& a, const Tensor& b, DType dtype, const Limits& limits);

} // namespace rulec::kernels
