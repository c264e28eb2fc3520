#include "runtime/kernels/elements.h"
#include "runtime/kernels/indexing.h"
#include "runtime/kernels/movement.h"
#include "runtime/kernels/narrow_float.h"
#include "runtime/kernels/ops.h"
#include "runtime/kernels/reduction.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <numeric>

namespace rulec::kernels {
namespace {

using enum DType;
const Limits lenient{.maxBytes = size_t{1} << 31};
const Limits strict{.maxBytes = lenient.maxBytes, .staysFinite = true};
constexpr double inf = INFINITY;
constexpr int64_t huge = int64_t{1} << 40;

/// A view that is out of alignment, as one of a mapped file may be.
Tensor make(DType dtype, Ints shape, llvm::ArrayRef<double> elements) {
  static Arena arena;
  const Tensor stored = storeAs(fromFloats(shape, elements), dtype).value();
  char* bytes = static_cast<char*>(arena.Allocate(stored.bytes().size() + 1, 8)) + 1;
  llvm::copy(stored.bytes(), bytes);
  return Tensor::view(dtype, shape, {bytes, stored.bytes().size()});
}

Tensor vector(DType dtype, llvm::ArrayRef<double> elements) {
  return make(dtype, static_cast<int64_t>(elements.size()), elements);
}

/// Holds 0, 1, 2 and so on.
Tensor counting(DType dtype, Ints shape) {
  std::vector<double> elements(product(shape));
  std::iota(elements.begin(), elements.end(), 0);
  return make(dtype, shape, elements);
}

Tensor scalar(int64_t value) { return fromInts({}, value); }

std::string show(const std::optional<Tensor>& tensor) {
  if (!tensor)
    return "nothing";
  std::string text = fmt::format("{}[{}]", spelling(tensor->dtype()).str(), fmt::join(tensor->shape(), ", "));
  for (size_t i = 0; i < tensor->elementCount(); ++i)
    text += isFloat(tensor->dtype()) ? fmt::format(" {}", floatAt(*tensor, i).value())
                                     : fmt::format(" {}", intAt(*tensor, i).value());
  return text;
}

struct Case {
  std::optional<Tensor> result;
  const char* expected;
};

void check(std::initializer_list<Case> cases) {
  for (const Case& row : cases)
    EXPECT_EQ(show(row.result), row.expected) << "in row " << &row - cases.begin();
}

TEST(Kernels, Arithmetic) {
  const Tensor sevens = vector(I32, {7, -7});
  check({
      {apply(ops::add, counting(F32, {2, 1}), counting(I8, {3}), F64, strict), "f64[2, 3] 0 1 2 1 2 3"},
      {apply(ops::add, counting(F32, {2}), counting(F32, {3}), F32, lenient), "nothing"},
      {apply(ops::add, counting(F32, {0, 1}), counting(F32, {3}), F32, lenient), "f32[0, 3]"},
      {apply(ops::add, sevens, sevens, I32, {.maxBytes = 7}), "nothing"},
      {apply(ops::add, scalar(INT64_MAX), scalar(1), I64, lenient), "nothing"},
      {apply(ops::subtract, scalar(INT64_MAX), scalar(1), I64, lenient), "i64[] 9223372036854775806"},
      {apply(ops::multiply, sevens, scalar(20), I8, lenient), "nothing"},
      {apply(ops::divide, sevens, scalar(2), I32, lenient), "i32[2] 3 -3"},
      {apply(ops::divide, sevens, scalar(2), F64, lenient), "f64[2] 3.5 -3.5"},
      {apply(ops::divide, sevens, scalar(0), I32, lenient), "nothing"},
      {apply(ops::divide, sevens, scalar(0), F32, lenient), "f32[2] inf -inf"},
      {apply(ops::divide, sevens, scalar(0), F64, strict), "nothing"},
      {apply(ops::divide, scalar(INT64_MIN), scalar(-1), I64, lenient), "nothing"},
      {apply(ops::add, vector(F32, {inf, 1}), scalar(1), F64, strict), "f64[2] inf 2"},
      {apply(ops::floorDivide, sevens, scalar(2), I64, strict), "i64[2] 3 -4"},
      {apply(ops::floorDivide, vector(F64, {1, -1}), fromFloats({}, 0.1), F64, strict), "f64[2] 9 -10"},
      {apply(ops::modulo, sevens, scalar(-3), I64, strict), "i64[2] -2 -1"},
      {apply(ops::modulo, sevens, scalar(-3), F64, strict), "f64[2] -2 -1"},
      {apply(ops::remainder, sevens, scalar(-3), I64, strict), "i64[2] 1 -1"},
      {apply(ops::power, scalar(-2), scalar(63), I64, strict), "i64[] -9223372036854775808"},
      {apply(ops::power, scalar(2), scalar(63), I64, strict), "nothing"},
      {apply(ops::power, scalar(2), scalar(-1), I64, strict), "nothing"},
      {apply(ops::maximum, vector(F32, {NAN, 1}), vector(F32, {1, NAN}), F32, lenient), "f32[2] nan nan"},
      {apply(ops::less, scalar(INT64_MAX - 1), scalar(INT64_MAX), Bool, strict), "bool[] 1"},
      {apply(ops::shiftLeft, vector(U8, {129}), scalar(1), U8, lenient), "u8[1] 2"},
      {apply(ops::shiftLeft, scalar(1), scalar(64), I64, lenient), "nothing"},
      {apply(ops::bitNot, vector(U16, {1}), U16, lenient), "u16[1] 65534"},
      {apply(ops::abs, scalar(INT64_MIN), I64, lenient), "nothing"},
      {apply(ops::sqrt, sevens, F64, strict), "nothing"},
      {apply(ops::roundToEven, vector(F16, {0.5, 1.5, -2.5}), F16, lenient), "f16[3] 0 2 -2"},
      {select(vector(Bool, {1, 0}), counting(I4, {2, 1}), vector(I4, {-8}), lenient), "i4[2, 2] 0 -8 1 -8"},
  });
}

TEST(Kernels, BroadcastsAcrossBlocks) {
  const Tensor sum = apply(ops::add, counting(F32, {3, 1, 700}), counting(I16, {5, 1}), F64, strict).value();
  for (size_t i = 0; i < sum.elementCount(); ++i)
    ASSERT_EQ(floatAt(sum, i), i / 3500 * 700 + i % 700 + i / 700 % 5);
  EXPECT_EQ(show(reduce({ops::add, 0}, counting(I32, {1001, 2}), 0, false, I64, strict)),
            "i64[2] 1001000 1002001");
}

TEST(Kernels, Casts) {
  using enum Conversion;
  // Just over a tie, by less than a double can hold.
  const int64_t overTie = (int64_t{1} << 60) + (int64_t{1} << 36) + 1;
  check({
      {cast(vector(F32, {1.9, -1.9}), I8, Truncating, strict), "i8[2] 1 -1"},
      {cast(vector(F32, {1.5}), I8, Exact, strict), "nothing"},
      {cast(vector(F32, {128}), I8, Wrapping, lenient), "nothing"},
      {cast(vector(F32, {NAN}), I64, Wrapping, lenient), "nothing"},
      {cast(vector(F32, {0x1p63}), I64, Wrapping, lenient), "nothing"},
      {cast(vector(F32, {0, 0.5, NAN}), Bool, Truncating, strict), "bool[3] 0 1 1"},
      {cast(scalar(2), Bool, Exact, strict), "nothing"},
      {cast(scalar(200), I8, Wrapping, lenient), "i8[] -56"},
      {cast(scalar(200), I8, Truncating, strict), "nothing"},
      {cast(scalar(-1), U64, Exact, strict), "nothing"},
      {cast(cast(scalar(overTie), F32, Exact, strict).value(), I64, Exact, strict),
       "i64[] 1152921642045800448"},
      {cast(vector(F64, {1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40}), F16, Exact, strict), "f16[2] 1 1.0009765625"},
      {cast(vector(F64, {65519, -inf}), F16, Exact, strict), "f16[2] 65504 -inf"},
      {cast(vector(F64, {65520}), F16, Exact, strict), "nothing"},
      {cast(vector(F64, {65520}), F16, Exact, lenient), "f16[1] inf"},
      {cast(vector(F64, {1e39}), F32, Exact, strict), "nothing"},
      {cast(vector(F32, {257, 259}), BF16, Exact, strict), "bf16[2] 256 260"},
      {cast(vector(F32, {500}), F8E4M3FN, Exact, lenient), "nothing"},
      {cast(scalar(1), String, Exact, lenient), "nothing"},
      {cast(scalar(1), C64, Exact, lenient), "nothing"},
      {Tensor::view(F8E4M3FN, {3}, "\x7e\x01\x7f"), "f8e4m3fn[3] 448 0.001953125 nan"},
      {Tensor::view(F8E4M3FNUZ, {2}, "\x7f\x80"), "f8e4m3fnuz[2] 240 nan"},
      {Tensor::view(F8E5M2, {2}, "\x7b\xfc"), "f8e5m2[2] 57344 -inf"},
      {Tensor::view(F8E5M2FNUZ, {2}, "\x7f\x40"), "f8e5m2fnuz[2] 57344 1"},
      {Tensor::view(F8E8M0, {2}, "\x80\xff"), "f8e8m0[2] 2 nan"},
      {Tensor::view(F4E2M1, {2}, "\x97"), "f4e2m1[2] 6 -0.5"},
      {Tensor::view(I2, {4}, "\xe4"), "i2[4] 0 1 -2 -1"},
  });
}

TEST(Kernels, NarrowFloatsRoundToNearestEven) {
  for (const DType dtype : allDTypes()) {
    const NarrowFloat* format = NarrowFloat::of(dtype);
    for (uint32_t code = 0; format && code < format->largest; ++code) {
      const double middle = (format->decode(code) + format->decode(code + 1)) / 2;
      ASSERT_EQ(format->encode(format->decode(code)), code);
      ASSERT_EQ(format->encode(std::nextafter(middle, 0)), code);
      ASSERT_EQ(format->encode(middle), code + code % 2);
      ASSERT_EQ(format->encode(-std::nextafter(middle, inf)), (code + 1) | format->signBit);
    }
  }
}

TEST(Kernels, Movement) {
  const Tensor x = counting(I16, {2, 3});
  const Tensor row = counting(U4, {3});
  const Tensor nine = make(U4, {}, 9);
  check({
      {reshape(x, {3, 2}), "i16[3, 2] 0 1 2 3 4 5"},
      {reshape(x, {2, 4}), "nothing"},
      {reshape(x, {-2, -3}), "nothing"},
      {transpose(x, {1, 0}, lenient), "i16[3, 2] 0 3 1 4 2 5"},
      {transpose(x, {1, 1}, lenient), "nothing"},
      {reverseAxes(counting(U4, {3, 2}), lenient), "u4[2, 3] 0 2 4 1 3 5"},
      {broadcastTo(row, {2, 3}, lenient), "u4[2, 3] 0 1 2 0 1 2"},
      {broadcastTo(x, {3}, lenient), "nothing"},
      {broadcastTo(nine, {huge, huge}, lenient), "nothing"},
      {tile(x, {1, 2}, lenient), "i16[2, 6] 0 1 2 0 1 2 3 4 5 3 4 5"},
      {tile(x, {1, INT64_MAX}, lenient), "nothing"},
      {concat({x, counting(I16, {2, 0}), counting(I16, {2, 1})}, -1, lenient), "i16[2, 4] 0 1 2 0 3 4 5 1"},
      {concat({x, counting(I16, {2, 1})}, 0, lenient), "nothing"},
      {concat({counting(I16, {huge, 0}), counting(I16, {huge, 0})}, 1, lenient), "i16[1099511627776, 0]"},
      {slice(x, {{1, 1, INT64_MIN}, {2, 2, -2}}, lenient), "i16[1, 2] 5 3"},
      {slice(x, {{0, 2}, {2, 2}}, lenient), "nothing"},
      {pad(row, 1, -1, PadMode::Constant, nine, lenient), "u4[3] 9 0 1"},
      {pad(row, -3, 2, PadMode::Constant, nine, lenient), "u4[2] 9 9"},
      {pad(row, 2, 2, PadMode::Reflect, nine, lenient), "u4[7] 2 1 0 1 2 1 0"},
      {pad(row, 2, 1, PadMode::Wrap, nine, lenient), "u4[6] 1 2 0 1 2 0"},
      {pad(x, {1, 0}, {0, 1}, PadMode::Edge, nine, lenient), "i16[3, 4] 0 1 2 2 0 1 2 2 3 4 5 5"},
      {pad(row, INT64_MIN, INT64_MAX, PadMode::Constant, nine, lenient), "nothing"},
  });
}

TEST(Kernels, Indexing) {
  const Tensor x = counting(F32, {2, 3});
  const Selection twice = selectByCoordinates(x, make(I64, {2, 1}, {1, -1}), 0).value();
  const Selection corners = selectAlongAxis(x, make(I32, {2, 1}, {2, 0}), 1).value();
  check({
      {gather(x, vector(I32, {-1, 0}), 1, lenient), "f32[2, 2] 2 0 5 3"},
      {gather(x, scalar(1), 0, lenient), "f32[3] 3 4 5"},
      {gather(x, scalar(2), 0, lenient), "nothing"},
      {gather(x, scalar(0), 2, lenient), "nothing"},
      {gather(x, corners, lenient), "f32[2, 1] 2 3"},
      {gather(x, selectByCoordinates(x, make(I64, {2, 1}, {2, 0}), 1).value(), lenient), "f32[2] 2 3"},
      {scatter(x, corners, make(F32, {2, 1}, {8, 9}), nullptr, lenient), "f32[2, 3] 0 1 8 9 4 5"},
      {scatter(x, twice, x, nullptr, lenient), "nothing"},
      {scatter(x, twice, x, &ops::add, lenient), "f32[2, 3] 0 1 2 6 9 12"},
      {nonZero(counting(F32, {2, 2}), lenient), "i64[2, 3] 0 1 1 1 0 1"},
  });
  EXPECT_FALSE(selectAlongAxis(x, make(I32, {3, 1}, {0, 0, 0}), 1));
  EXPECT_FALSE(selectByCoordinates(x, vector(I64, {0, 3}), 0));
}

TEST(Kernels, Reductions) {
  const Tensor x = counting(I32, {2, 3});
  const Tensor empty = counting(I32, {2, 0});
  const Reduction sum{ops::add, 0};
  check({
      {reduce(sum, x, 0, false, I64, strict), "i64[3] 3 5 7"},
      {reduce(sum, x, {-1, 0}, true, I64, strict), "i64[1, 1] 15"},
      {reduce(sum, x, {0, 0}, true, I64, strict), "nothing"},
      {reduce(sum, empty, 1, false, I32, strict), "i32[2] 0 0"},
      {reduce({ops::maximum, std::nullopt}, empty, 1, false, I32, strict), "nothing"},
      {reduce(sum, vector(F64, {1e308, 1e308}), 0, false, F64, strict), "nothing"},
      {findExtremum(Extremum::FirstMax, vector(F32, {1, 2, 2}), 0, false, lenient), "i64[] 1"},
      {findExtremum(Extremum::LastMin, vector(F32, {1, 1, 2}), 0, true, lenient), "i64[1] 1"},
      {scan(sum, x, 0, {}, lenient), "i32[2, 3] 0 1 2 3 5 7"},
      {scan(sum, x, 1, {.isExclusive = true, .isReversed = true}, lenient), "i32[2, 3] 3 2 0 9 5 0"},
      {matmul(x, counting(F32, {3, 2}), F64, strict), "f64[2, 2] 10 13 28 40"},
      {matmul(counting(I32, {2}), counting(I32, {2, 2, 1}), I32, strict), "i32[2, 1] 1 3"},
      {matmul(x, counting(I32, {3}), I32, strict), "i32[2] 5 14"},
      {matmul(empty, counting(I32, {0, 1}), I32, strict), "i32[2, 1] 0 0"},
      {matmul(x, x, I32, strict), "nothing"},
      {matmul(x, counting(I32, {3}), I32, {.maxBytes = lenient.maxBytes, .maxMultiplications = 5}),
       "nothing"},
  });
}

TEST(Elements, CompareWithLiterals) {
  EXPECT_TRUE(allEqual(vector(F16, {0.1, 0.1}), 0.1));
  EXPECT_TRUE(allEqual(vector(U8, {2}), 2.0));
  EXPECT_FALSE(allEqual(vector(U8, {2}), 2.5));
  EXPECT_FALSE(allEqual(vector(F32, {1, 2}), int64_t{1}));
  EXPECT_FALSE(allEqual(vector(F32, {}), int64_t{0}));
  EXPECT_TRUE(allClose(vector(F32, {0.70711}), 0.7071, 1e-4));
  EXPECT_FALSE(allClose(vector(F32, {1e-12}), 0, 1e-4));
  EXPECT_FALSE(allClose(vector(F32, {1}), inf, 1e-4));
  EXPECT_FALSE(intAt(vector(F32, {0.5}), 0));
  EXPECT_FALSE(floatAt(scalar(INT64_MAX), 0));
}

} // namespace
} // namespace rulec::kernels
