#pragma once

#include <cstdint>

namespace rulec {

/// How the results of an op depend on the numbers in one of its operands.
enum class Influence : uint8_t {
  /// Each number is moved, mapped or summed on its own. Assumed where nothing is known of the op.
  Carried,
  /// Likewise, but -0 and 0 give the same.
  CarriedWithoutZeroSign,
  /// A term of a difference, whose sign a last digit can decide.
  Cancels,
  /// Carried, less the mean of the numbers.
  Centred,
  /// A factor of an element-wise product.
  Scales,
  /// The op jumps at 0, as a division does between -0 and 0, or its domain ends there.
  Divides,
  /// A last digit can make a whole step of difference.
  Jumps,
  /// An angle. Whole turns drop out, so the last digits of a large one are the first of the result.
  Periodic,
  /// A term of running sums, which gather its errors.
  Accumulated,
  /// Every bit may count, as when the bits are read as another dtype.
  ShowsBits,
  /// A factor of a matrix product or a convolution.
  Weighted,
  /// Such a factor whose weights only pick, scale or add its numbers, so that their last digits stay.
  Picked,
  /// The numbers count only in relation to each other. A row of the result may lie close together, as that
  /// of a softmax does.
  Relative,
  /// Each row is normalized.
  Normalized,
  /// The numbers are no data, like a shape, or they pass through many layers.
  Lost,
};

/// What must not change in a float, because something downstream would magnify it.
using Concerns = unsigned;

namespace concern {
inline constexpr Concerns none = 0;
inline constexpr Concerns zeroSign = 1;
inline constexpr Concerns lastDigit = 2;
inline constexpr Concerns angle = 4;
/// It is summed up into an angle, as a vocoder's pitch is. That magnifies without bound, so no op ends the
/// path.
inline constexpr Concerns phase = 8;
inline constexpr Concerns all = zeroSign | lastDigit | angle | phase;
} // namespace concern

Concerns concernsOfOperand(Influence influence, Concerns ofResults);

// For an op that holds a formula on single elements. These err toward more concerns.

/// Of x on f(g(x)), given that of x on g and that of g on f.
Influence chained(Influence inner, Influence outer);
/// Of an operand that stands in two places.
Influence either(Influence a, Influence b);

} // namespace rulec
