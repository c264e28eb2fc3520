// For kernels that take several steps, and round only their result.
#pragma once

#include "runtime/dialects/onnx/ops/support/call.h"
#include "runtime/kernels/ops.h"
#include "runtime/kernels/reduction.h"

namespace rulec::onnx_format {

inline constexpr kernels::Reduction bySum{kernels::ops::add, 0};
inline constexpr kernels::Reduction byProduct{kernels::ops::multiply, 1};
inline constexpr kernels::Reduction byMin{kernels::ops::minimum, std::nullopt};
inline constexpr kernels::Reduction byMax{kernels::ops::maximum, std::nullopt};

/// Steps in f64, or in i64 for an op on integers. A step on nothing gives nothing.
class Formula {
public:
  explicit Formula(const Call& call)
      : call_(call), dtype_(isFloat(call[0].dtype()) ? DType::F64 : DType::I64),
        limits_(call.scratchLimits()) {}

  MaybeTensor operator()(const kernels::UnaryOp& op, const MaybeTensor& x) const {
    return x ? kernels::apply(op, *x, dtype_, limits_) : std::nullopt;
  }
  MaybeTensor operator()(const kernels::BinaryOp& op, const MaybeTensor& a, const MaybeTensor& b) const {
    return a && b ? kernels::apply(op, *a, *b, dtype_, limits_) : std::nullopt;
  }
  MaybeTensor operator()(const kernels::Reduction& reduction, const MaybeTensor& x,
                         kernels::Ints axes) const {
    return x ? kernels::reduce(reduction, *x, axes, /*keepAxes=*/true, dtype_, limits_) : std::nullopt;
  }

  /// Rounds to the op's dtype.
  MaybeTensor result(const MaybeTensor& x) const {
    return x ? kernels::cast(*x, call_[0].dtype(), kernels::Conversion::Exact, call_.limits()) : std::nullopt;
  }

private:
  const Call& call_;
  DType dtype_;
  kernels::Limits limits_;
};

} // namespace rulec::onnx_format
