// The floats that C++ has no type for.
#pragma once

#include "runtime/tensor/dtype.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace rulec::kernels {

/// A format of at most 16 bits with a sign, an exponent, a mantissa and subnormal numbers.
struct NarrowFloat {
  DType dtype;
  int mantissaBits;
  /// That of the smallest normal number.
  int minExponent;
  uint32_t signBit;
  /// The code of the largest finite number. An infinity comes right after it, and NaNs fill the rest.
  uint32_t largest;
  bool hasInfinity;
  /// Equal to `signBit` where there is no negative zero, and 0 where there is no NaN.
  uint32_t nan;

  /// Null for any other dtype.
  static const NarrowFloat* of(DType dtype);

  double decode(uint32_t code) const {
    const uint32_t magnitude = code & (signBit - 1);
    const double sign = code & signBit ? -1 : 1;
    if (magnitude > largest || (code == signBit && nan == signBit))
      return hasInfinity && magnitude == largest + 1 ? sign * std::numeric_limits<double>::infinity()
                                                     : std::numeric_limits<double>::quiet_NaN();
    const int binade = std::max(static_cast<int>(magnitude >> mantissaBits) - 1, 0);
    return sign * (magnitude - (binade << mantissaBits)) * powerOfTwo(binade + minExponent - mantissaBits);
  }

  /// Rounds to nearest, ties to even. Nothing if that takes an infinity or a NaN that the format lacks.
  std::optional<uint32_t> encode(double value) const {
    if (std::isnan(value))
      return nan != 0 ? std::optional(nan) : std::nullopt;
    // Every format overflows well before this cap.
    const double size = std::min(std::abs(value), 0x1p200);
    const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(size) >> 52) - 1023, minExponent);
    // Adding 2^52 leaves the rounded integer in the low bits. A carry rightly spills into the exponent.
    const auto significand =
        static_cast<uint32_t>(std::bit_cast<uint64_t>(size * powerOfTwo(mantissaBits - exponent) + 0x1p52));
    const uint32_t magnitude =
        std::min(((exponent - minExponent) << mantissaBits) + significand, largest + 1);
    if (magnitude > largest && !hasInfinity)
      return std::nullopt;
    if (magnitude == 0 && nan == signBit)
      return 0;
    return magnitude | (std::signbit(value) * signBit);
  }

private:
  static double powerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }
};

inline const NarrowFloat* NarrowFloat::of(DType dtype) {
  static constexpr NarrowFloat formats[] = {
      {DType::F16, 10, -14, 0x8000, 0x7bff, true, 0x7e00},
      {DType::BF16, 7, -126, 0x8000, 0x7f7f, true, 0x7fc0},
      {DType::F8E4M3FN, 3, -6, 0x80, 0x7e, false, 0x7f},
      {DType::F8E4M3FNUZ, 3, -7, 0x80, 0x7f, false, 0x80},
      {DType::F8E5M2, 2, -14, 0x80, 0x7b, true, 0x7e},
      {DType::F8E5M2FNUZ, 2, -15, 0x80, 0x7f, false, 0x80},
      {DType::F4E2M1, 1, 0, 0x8, 0x7, false, 0},
  };
  for (const NarrowFloat& format : formats)
    if (format.dtype == dtype)
      return &format;
  return nullptr;
}

} // namespace rulec::kernels
