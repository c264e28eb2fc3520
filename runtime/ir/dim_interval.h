// The range of values that a symbolic size can take. Private to `DimTable`.
#pragma once

#include <algorithm>
#include <cstdint>

namespace rulec::symbolic {

/// The integers from `low` to `high`. Arithmetic may widen an interval but never loses a member.
class Interval {
public:
  /// Holds the product of any two bounds.
  using Bound = __int128;
  static constexpr Bound infinity = Bound{1} << 63;

  Interval() = default;
  Interval(Bound low, Bound high)
      : low_(std::clamp(low, -infinity, infinity - 1)), high_(std::clamp(high, 1 - infinity, infinity)) {}
  explicit Interval(int64_t value) : Interval(value, value) {}

  Bound low() const { return low_; }
  Bound high() const { return high_; }
  bool isPoint() const { return low_ == high_; }
  bool containsZero() const { return low_ <= 0 && high_ >= 0; }

  Interval operator-() const { return {-high_, -low_}; }
  Interval operator+(Interval other) const {
    return {std::min(low_, other.low_) == -infinity ? -infinity : low_ + other.low_,
            std::max(high_, other.high_) == infinity ? infinity : high_ + other.high_};
  }
  Interval operator*(Interval other) const {
    const auto [low, high] =
        std::minmax({low_ * other.low_, low_ * other.high_, high_ * other.low_, high_ * other.high_});
    return {low, high};
  }

  /// `divisor` must be positive.
  Interval floorDivide(Interval divisor) const {
    const auto quotient = [](Bound a, Bound b) { return a / b - (a % b < 0); };
    return {low_ == -infinity ? low_ : quotient(low_, low_ < 0 ? divisor.low_ : divisor.high_),
            high_ == infinity ? high_ : quotient(high_, high_ < 0 ? divisor.high_ : divisor.low_)};
  }
  Interval min(Interval other) const { return {std::min(low_, other.low_), std::min(high_, other.high_)}; }
  Interval max(Interval other) const { return {std::max(low_, other.low_), std::max(high_, other.high_)}; }
  Interval intersect(Interval other) const {
    return {std::max(low_, other.low_), std::min(high_, other.high_)};
  }

private:
  Bound low_ = -infinity;
  Bound high_ = infinity;
};

} // namespace rulec::symbolic
