#pragma once

#include "runtime/tensor/tensor.h"

namespace rulec::execute {

/// A float may be off by `absolute + relative * |expected|`. All other elements must be equal.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Difference {
  /// The dtypes and the shapes. If they do not agree, `largest` and `index` say nothing.
  bool typesAgree = false;
  bool withinTolerance = false;
  /// The largest absolute difference, among the elements out of tolerance if there are any. It is infinite
  /// where only one side is NaN or infinite, and for unequal elements that are not real numbers.
  double largest = 0;
  /// Where that is, in row-major order.
  size_t index = 0;
};

/// 0 for two NaNs. Infinite if they differ and one is not finite.
double distanceBetween(double expected, double actual);

/// NaN equals NaN, infinities must match, and -0 equals 0.
Difference compareTensors(const Tensor& expected, const Tensor& actual, Tolerance tolerance);

} // namespace rulec::execute
