#include "runtime/engine/builtins/scalars.h"

namespace rulec::builtins {
namespace {

template <typename... Operands> std::optional<double> checked(double result, Operands... operands) {
  if (!std::isfinite(result) && (std::isfinite(operands) && ...))
    return std::nullopt;
  return result;
}

} // namespace

std::optional<int64_t> floorDivideInts(int64_t a, int64_t b) {
  if (b == 0)
    return std::nullopt;
  if (b == -1)
    return negateInt(a);
  const bool roundedUp = a % b != 0 && (a < 0) != (b < 0);
  return a / b - boolToInt(roundedUp);
}

std::optional<int64_t> moduloInts(int64_t a, int64_t b) {
  if (b == 0)
    return std::nullopt;
  const int64_t remainder = b == -1 ? 0 : a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

std::optional<int64_t> powerInts(int64_t base, int64_t exponent) {
  if (exponent < 0)
    return std::nullopt;
  if (exponent == 0)
    return 1;
  const std::optional<int64_t> root = powerInts(base, exponent / 2);
  const std::optional<int64_t> square = root ? multiplyInts(*root, *root) : std::nullopt;
  return square && exponent % 2 == 1 ? multiplyInts(*square, base) : square;
}

std::optional<int64_t> shiftLeft(int64_t value, int64_t count) {
  if (count < 0 || (count > 63 && value != 0))
    return std::nullopt;
  if (value == 0)
    return 0;
  const int64_t shifted = value << count;
  return shifted >> count == value ? std::optional(shifted) : std::nullopt;
}

std::optional<int64_t> shiftRight(int64_t value, int64_t count) {
  if (count < 0)
    return std::nullopt;
  return value >> lesser<int64_t>(count, 63);
}

std::optional<double> addFloats(double a, double b) { return checked(a + b, a, b); }
std::optional<double> subtractFloats(double a, double b) { return checked(a - b, a, b); }
std::optional<double> multiplyFloats(double a, double b) { return checked(a * b, a, b); }
std::optional<double> divideFloats(double a, double b) {
  return b == 0 ? std::nullopt : checked(a / b, a, b);
}

std::optional<double> floorDivideFloats(double a, double b) {
  if (b == 0)
    return std::nullopt;
  const double remainder = std::fmod(a, b);
  const bool roundedUp = remainder != 0 && (remainder < 0) != (b < 0);
  return checked(std::round((a - remainder) / b) - (roundedUp ? 1 : 0), a, b);
}

std::optional<double> moduloFloats(double a, double b) {
  if (b == 0)
    return std::nullopt;
  const double remainder = std::fmod(a, b);
  if (remainder == 0)
    return std::copysign(0.0, b);
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

std::optional<double> powerFloats(double base, double exponent) {
  return checked(std::pow(base, exponent), base, exponent);
}
std::optional<double> sqrtFloat(double value) { return checked(std::sqrt(value), value); }
std::optional<double> expFloat(double value) { return checked(std::exp(value), value); }
std::optional<double> logFloat(double value) { return checked(std::log(value), value); }

std::optional<int64_t> truncateFloat(double value) {
  const bool fits = value >= -0x1p63 && value < 0x1p63;
  return fits ? std::optional(static_cast<int64_t>(value)) : std::nullopt;
}
std::optional<int64_t> floorFloat(double value) { return truncateFloat(std::floor(value)); }
std::optional<int64_t> ceilFloat(double value) { return truncateFloat(std::ceil(value)); }
std::optional<int64_t> roundFloat(double value) { return truncateFloat(std::nearbyint(value)); }

} // namespace rulec::builtins
