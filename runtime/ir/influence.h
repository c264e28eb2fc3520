#pragma once

#include <cstdint>

namespace rulec {

/// How the results of an op depend on the numbers in one of its operands.
enum class Influence : uint8_t {
  /// Each number is moved, mapped or summed on its own. Assumed where nothing is known of the op.
  Carried,
  /// Likewise, but -0 and 0 give the same.
  CarriedWithoutZeroSign,
  /// Likewise, but -0 and 0 give infinities of opposite signs.
  Divides,
  /// A last digit can make a whole step of difference.
  Jumps,
  /// A factor of a matrix product or a convolution.
  Weighted,
  /// The numbers count only in relation to each other, as in a softmax, or not at all, as in Shape.
  Lost,
};

} // namespace rulec
