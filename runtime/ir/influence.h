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
  /// The bits are read as they are.
  ShowsBits,
  /// A factor of a matrix product or a convolution.
  Weighted,
  /// The numbers count only in relation to each other, but a row of the result may lie close together, as
  /// that
  /// of a softmax does.
  Relative,
  /// Each row is normalized, or the numbers are no data, like a shape.
  Lost,
};

} // namespace rulec
