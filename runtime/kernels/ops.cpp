#include "runtime/kernels/ops.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <functional>

namespace rulec::kernels::ops {
namespace {

using MaybeInt = std::optional<int64_t>;

template <auto function> void onFloats(const double* a, const double* b, double* out, size_t count) {
  for (size_t i = 0; i < count; ++i)
    out[i] = function(a[i], b[i]);
}

template <auto function> bool onInts(const int64_t* a, const int64_t* b, int64_t* out, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const MaybeInt result = function(a[i], b[i]);
    if (!result)
      return false;
    out[i] = *result;
  }
  return true;
}

template <auto forFloats, auto forInts = forFloats>
constexpr BinaryOp numeric{onFloats<forFloats>, onInts<forInts>};
template <auto function> constexpr BinaryOp bitwise{nullptr, onInts<function>, Conversion::Wrapping};

MaybeInt unchanged(int64_t x) { return x; }
MaybeInt negateInt(int64_t x) { return x == INT64_MIN ? MaybeInt() : -x; }

MaybeInt addInts(int64_t a, int64_t b) { return llvm::AddOverflow(a, b, a) ? MaybeInt() : a; }
MaybeInt subtractInts(int64_t a, int64_t b) { return llvm::SubOverflow(a, b, a) ? MaybeInt() : a; }
MaybeInt multiplyInts(int64_t a, int64_t b) { return llvm::MulOverflow(a, b, a) ? MaybeInt() : a; }

bool canDivide(int64_t a, int64_t b) { return b != 0 && !llvm::divideSignedWouldOverflow(a, b); }
MaybeInt divideInts(int64_t a, int64_t b) { return canDivide(a, b) ? a / b : MaybeInt(); }
MaybeInt remainderOfInts(int64_t a, int64_t b) { return canDivide(a, b) ? a % b : MaybeInt(); }
MaybeInt floorDivideInts(int64_t a, int64_t b) {
  return canDivide(a, b) ? llvm::divideFloorSigned(a, b) : MaybeInt();
}

MaybeInt moduloOfInts(int64_t a, int64_t b) {
  const MaybeInt rest = remainderOfInts(a, b);
  return rest && *rest != 0 && (*rest < 0) != (b < 0) ? *rest + b : rest;
}

MaybeInt powerOfInts(int64_t base, int64_t exponent) {
  if (exponent < 0)
    return std::nullopt;
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1 && llvm::MulOverflow(result, base, result))
      return std::nullopt;
    if (exponent > 1 && llvm::MulOverflow(base, base, base))
      return std::nullopt;
  }
  return result;
}

double powerOfFloats(double base, double exponent) { return std::pow(base, exponent); }
double remainderOfFloats(double a, double b) { return std::fmod(a, b); }

double moduloOfFloats(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0)
    return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Not floor(a / b), whose division may round up to a whole number.
double floorDivideFloats(double a, double b) {
  const double rest = std::fmod(a, b);
  return std::round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
}

constexpr auto smaller = [](auto a, auto b) { return a < b || std::isnan(a) ? a : b; };
constexpr auto larger = [](auto a, auto b) { return a > b || std::isnan(a) ? a : b; };

MaybeInt shiftIntLeft(int64_t a, int64_t b) {
  return b >= 0 && b < 64 ? static_cast<int64_t>(static_cast<uint64_t>(a) << b) : MaybeInt();
}
MaybeInt shiftIntRight(int64_t a, int64_t b) { return b >= 0 && b < 64 ? a >> b : MaybeInt(); }

} // namespace

constexpr UnaryOp negate{[](double x) { return -x; }, negateInt};
constexpr UnaryOp abs{[](double x) { return std::abs(x); },
                      [](int64_t x) { return x < 0 ? negateInt(x) : x; }};
constexpr UnaryOp sign{[](double x) { return std::isnan(x) ? x : (x > 0) - (x < 0); },
                       [](int64_t x) -> MaybeInt { return (x > 0) - (x < 0); }};
constexpr UnaryOp floor{[](double x) { return std::floor(x); }, unchanged};
constexpr UnaryOp ceil{[](double x) { return std::ceil(x); }, unchanged};
constexpr UnaryOp roundToEven{[](double x) { return std::nearbyint(x); }, unchanged};
constexpr UnaryOp sqrt{[](double x) { return std::sqrt(x); }};
constexpr UnaryOp exp{[](double x) { return std::exp(x); }};
constexpr UnaryOp log{[](double x) { return std::log(x); }};
constexpr UnaryOp logicalNot{nullptr, [](int64_t x) -> MaybeInt { return x == 0; }};
constexpr UnaryOp bitNot{nullptr, [](int64_t x) -> MaybeInt { return ~x; }, Conversion::Wrapping};

constexpr BinaryOp add = numeric<std::plus{}, addInts>;
constexpr BinaryOp subtract = numeric<std::minus{}, subtractInts>;
constexpr BinaryOp multiply = numeric<std::multiplies{}, multiplyInts>;
constexpr BinaryOp power = numeric<powerOfFloats, powerOfInts>;
constexpr BinaryOp divide = numeric<std::divides{}, divideInts>;
constexpr BinaryOp remainder = numeric<remainderOfFloats, remainderOfInts>;
constexpr BinaryOp floorDivide = numeric<floorDivideFloats, floorDivideInts>;
constexpr BinaryOp modulo = numeric<moduloOfFloats, moduloOfInts>;
constexpr BinaryOp minimum = numeric<smaller>;
constexpr BinaryOp maximum = numeric<larger>;
constexpr BinaryOp equal = numeric<std::equal_to{}>;
constexpr BinaryOp notEqual = numeric<std::not_equal_to{}>;
constexpr BinaryOp less = numeric<std::less{}>;
constexpr BinaryOp lessEqual = numeric<std::less_equal{}>;
constexpr BinaryOp greater = numeric<std::greater{}>;
constexpr BinaryOp greaterEqual = numeric<std::greater_equal{}>;
constexpr BinaryOp bitAnd = bitwise<std::bit_and{}>;
constexpr BinaryOp bitOr = bitwise<std::bit_or{}>;
constexpr BinaryOp bitXor = bitwise<std::bit_xor{}>;
constexpr BinaryOp shiftLeft = bitwise<shiftIntLeft>;
constexpr BinaryOp shiftRight = bitwise<shiftIntRight>;

} // namespace rulec::kernels::ops
