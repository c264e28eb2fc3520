#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>

namespace rulec {

/// How the results of an op depend on the numbers in one of its operands.
enum class Influence : uint8_t {
  /// Each number is moved or mapped on its own. Assumed where nothing is known of the op.
  Carried,
  /// Likewise, but the result is never negative, and -0 and 0 give the same.
  Unsigned,
  /// A term of a sum, which cancels unless no term is negative.
  Summed,
  /// It is raised to a bound that is not negative.
  Rectified,
  /// It is negated or shifted, so a last digit can decide the sign of a result.
  Cancels,
  /// A term of a difference of two computed values, which takes away what they share.
  Subtracted,
  /// Carried, less the mean of the numbers.
  Centred,
  /// A factor of an element-wise product.
  Scales,
  /// The op jumps at 0, as a division does between -0 and 0, or its domain ends there.
  Divides,
  /// Its domain ends at 0, and the sign of the result turns at 1.
  Logarithmic,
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
  /// Such a factor whose last digits stay, since the sums are short or the weights only pick elements.
  Picked,
  /// The numbers count only in relation to each other, as in a softmax. A row of the result may lie close
  /// together.
  Relative,
  /// Groups other than rows are normalized, so a row may lie close together here too.
  NormalizedInGroups,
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
/// Its mean is taken away, which leaves few digits of numbers that lie close together.
inline constexpr Concerns spread = 16;
inline constexpr Concerns all = zeroSign | lastDigit | angle | phase | spread;
} // namespace concern

Concerns concernsOfOperand(Influence influence, Concerns ofResults);

/// Works out from its float operands whether the result of an op is never negative.
class SignOfResult {
public:
  void add(Influence influence, bool isConstant, llvm::function_ref<bool()> isOperandNeverNegative);
  bool isNeverNegative() const { return isUnsigned_ || (hasTerm_ && !mayTurn_); }

private:
  bool isUnsigned_ = false;
  bool hasTerm_ = false;
  bool mayTurn_ = false;
};

// For an op that holds a formula on single elements. These err toward more concerns.

/// Of x on f(g(x)), given that of x on g and that of g on f.
Influence chained(Influence inner, Influence outer);
/// Of an operand that stands in two places.
Influence either(Influence a, Influence b);

} // namespace rulec
