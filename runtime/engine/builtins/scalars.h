// Python's arithmetic on int64 and double. Overflow, division by zero and a non-finite result from finite
// operands decline.
#pragma once

#include "runtime/tensor/dtype.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <cstdint>
#include <optional>

namespace rulec::builtins {

template <typename T> bool equal(T a, T b) { return a == b; }
template <typename T> bool less(T a, T b) { return a < b; }
template <typename T> bool lessEqual(T a, T b) { return a <= b; }
/// As with tensors, a NaN on either side is the result.
template <typename T> T lesser(T a, T b) { return b < a || std::isnan(b) ? b : a; }
template <typename T> T greater(T a, T b) { return b > a || std::isnan(b) ? b : a; }
template <typename T> T identity(T value) { return value; }
template <typename T> T bitAnd(T a, T b) { return a & b; }
template <typename T> T bitOr(T a, T b) { return a | b; }
template <typename T> T bitXor(T a, T b) { return a ^ b; }
inline bool logicalNot(bool value) { return !value; }
inline int64_t invertBits(int64_t value) { return ~value; }

/// LLVM's `checkedAdd` and its kin compute with `APInt`, at thirty times the cost.
template <auto Overflows> std::optional<int64_t> unlessOverflow(int64_t a, int64_t b) {
  int64_t result = 0;
  return Overflows(a, b, result) ? std::nullopt : std::optional(result);
}
inline std::optional<int64_t> addInts(int64_t a, int64_t b) {
  return unlessOverflow<llvm::AddOverflow<int64_t>>(a, b);
}
inline std::optional<int64_t> subtractInts(int64_t a, int64_t b) {
  return unlessOverflow<llvm::SubOverflow<int64_t>>(a, b);
}
inline std::optional<int64_t> multiplyInts(int64_t a, int64_t b) {
  return unlessOverflow<llvm::MulOverflow<int64_t>>(a, b);
}
inline std::optional<int64_t> negateInt(int64_t value) { return subtractInts(0, value); }
inline std::optional<int64_t> absInt(int64_t value) { return value < 0 ? negateInt(value) : value; }
std::optional<int64_t> floorDivideInts(int64_t a, int64_t b);
std::optional<int64_t> moduloInts(int64_t a, int64_t b);
std::optional<int64_t> powerInts(int64_t base, int64_t exponent);
std::optional<int64_t> shiftLeft(int64_t value, int64_t count);
std::optional<int64_t> shiftRight(int64_t value, int64_t count);

std::optional<double> addFloats(double a, double b);
std::optional<double> subtractFloats(double a, double b);
std::optional<double> multiplyFloats(double a, double b);
std::optional<double> divideFloats(double a, double b);
std::optional<double> floorDivideFloats(double a, double b);
std::optional<double> moduloFloats(double a, double b);
std::optional<double> powerFloats(double base, double exponent);
std::optional<double> sqrtFloat(double value);
std::optional<double> expFloat(double value);
std::optional<double> logFloat(double value);
inline double negateFloat(double value) { return -value; }
inline double absFloat(double value) { return std::fabs(value); }
inline bool isFinite(double value) { return std::isfinite(value); }
inline bool isClose(double value, double target, double tolerance) {
  return value == target || std::fabs(value - target) <= tolerance * std::fabs(target);
}

inline double intToFloat(int64_t value) { return static_cast<double>(value); }
inline int64_t boolToInt(bool value) { return value ? 1 : 0; }
std::optional<int64_t> truncateFloat(double value);
std::optional<int64_t> floorFloat(double value);
std::optional<int64_t> ceilFloat(double value);
/// Halves go to the even neighbour.
std::optional<int64_t> roundFloat(double value);

inline bool isFloatDType(DType dtype) { return isFloat(dtype); }
inline bool isIntegerDType(DType dtype) { return isInteger(dtype); }
inline bool isSignedDType(DType dtype) { return isSigned(dtype); }
inline std::optional<int64_t> bitsOf(DType dtype) {
  const int64_t bits = bitWidth(dtype);
  return bits > 0 ? std::optional(bits) : std::nullopt;
}

} // namespace rulec::builtins
