// The geometry of slices, splits and reshapes, against models that count elements one by one.
#include "runtime/ir/geometry.h"
#include "tests/ir/dim_parser.h"

#include <fmt/ranges.h>
#include <fmt/std.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace rulec::geometry {
namespace {

using Numbers = std::vector<int64_t>;

constexpr int64_t largestSize = 6;
/// One that a `Dim` cannot hold.
constexpr int64_t numberInBand = -0x5a5a'5a59'ffff'ffff;

class Geometry : public testing::Test {
protected:
  int64_t between(int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random_); }
  template <typename T> T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  /// Mostly small.
  int64_t anyInteger() {
    return between(0, 4) > 0 ? between(-8, 8)
                             : pick<int64_t>({INT64_MIN, -INT64_MAX, numberInBand, INT32_MAX, INT64_MAX});
  }

  Dim parse(const char* text) { return DimParser::parse(dims, text); }

  /// What `dim` comes to where the symbol `n` is `size`.
  Dim at(int64_t size, Dim dim) {
    return DimParser::parse(dims, dims.str(dim),
                            [&](llvm::StringRef name) { return name == "n" ? Dim::number(size) : Dim(); });
  }
  Numbers at(int64_t size, const Dims& shape) {
    Numbers numbers;
    for (const Dim dim : shape)
      numbers.push_back(at(size, dim).value());
    return numbers;
  }

  DimTable dims;

private:
  std::mt19937 random_{1};
};

/// Walks the axis in the slice's direction, and takes every so many of the places that lie within the bounds.
Numbers naiveSlice(int64_t size, std::optional<int64_t> start, std::optional<int64_t> stop, int64_t step,
                   EarlyStart earlyStart) {
  for (std::optional<int64_t>* bound : {&start, &stop})
    if (*bound && **bound < 0)
      **bound += size;
  if (start && *start < 0 && earlyStart == EarlyStart::TakesFirst)
    start = 0;
  Numbers places;
  for (int64_t i = 0, passed = 0; i < size; ++i) {
    const int64_t place = step > 0 ? i : size - 1 - i;
    const auto hasReached = [&](int64_t bound) { return step > 0 ? place >= bound : place <= bound; };
    if ((!start || hasReached(*start)) && !(stop && hasReached(*stop)) && passed++ % step == 0)
      places.push_back(place);
  }
  return places;
}

Numbers placesOf(Dim start, Dim length, int64_t step) {
  Numbers places;
  for (int64_t i = 0; i < length.value(); ++i)
    places.push_back(start.value() + i * step);
  return places;
}

TEST_F(Geometry, SlicesTakeWhatAWalkDoes) {
  const auto anyBound = [&] { return between(0, 5) > 0 ? std::optional(anyInteger()) : std::nullopt; };
  const auto asDim = [](std::optional<int64_t> bound) {
    return bound ? std::optional(sliceBound(*bound)) : std::nullopt;
  };
  for (int round = 0; round < 5000; ++round) {
    const int64_t size = between(0, largestSize);
    const std::optional<int64_t> start = anyBound();
    const std::optional<int64_t> stop = anyBound();
    const int64_t step = anyInteger();
    const EarlyStart earlyStart = pick({EarlyStart::TakesNothing, EarlyStart::TakesFirst});
    const Span span = sliceAxis(Dim::number(size), {asDim(start), asDim(stop), step, earlyStart}, dims);
    SCOPED_TRACE(fmt::format("{}:{}:{} of {}", start, stop, step, size));
    ASSERT_EQ(span.length.isNumber(), step != 0);
    if (step == 0)
      continue;
    ASSERT_EQ(placesOf(span.start, span.length, step), naiveSlice(size, start, stop, step, earlyStart));
  }
}

TEST_F(Geometry, SymbolicSlicesHoldAtEverySize) {
  const auto anyBound = [&] {
    return between(0, 3) > 0 ? sliceBound(anyInteger()) : parse(pick({"n", "div(n, 2)", "n + 1", "-n - 1"}));
  };
  for (int round = 0; round < 300; ++round) {
    const Dim size = parse(pick({"n", "n + 2", "2 * n", "4"}));
    const Slice slice{anyBound(), anyBound(), pick({-3, -2, -1, 1, 2, 3}),
                      pick({EarlyStart::TakesNothing, EarlyStart::TakesFirst})};
    const Span span = sliceAxis(size, slice, dims);
    SCOPED_TRACE(fmt::format("{}:{}:{} of {}", dims.str(*slice.start), dims.str(*slice.stop), slice.step,
                             dims.str(size)));
    ASSERT_FALSE(span.length.isUnknown());
    for (int64_t n = 0; n <= largestSize; ++n)
      ASSERT_EQ(placesOf(at(n, span.start), at(n, span.length), slice.step),
                naiveSlice(at(n, size).value(), at(n, *slice.start).value(), at(n, *slice.stop).value(),
                           slice.step, slice.earlyStart))
          << n;
  }
}

TEST_F(Geometry, AStepBeyondAnySizeTakesOnePlaceAtMost) {
  for (const int64_t step : {INT64_MAX, INT64_MIN})
    EXPECT_EQ(dims.str(sliceAxis(parse("n"), {std::nullopt, std::nullopt, step}, dims).length),
              dims.str(parse("min(n, 1)")));
}

TEST_F(Geometry, ABoundOfUnknownSignLeavesASliceUnknown) {
  EXPECT_TRUE(sliceAxis(Dim::number(5), {parse("n - 1"), std::nullopt}, dims).length.isUnknown());
}

TEST_F(Geometry, PartsAreWhatDealingGives) {
  for (int64_t size = 0; size <= 12; ++size) {
    for (int64_t count = 1; count <= 5; ++count) {
      SCOPED_TRACE(fmt::format("{} in {}", size, count));
      // Deals whole rounds, and takes the excess back from the last part.
      Numbers dealt(count);
      int64_t left = size;
      for (; left > 0; left -= count)
        for (int64_t& part : dealt)
          ++part;
      dealt.back() += left;

      const Dims parts = roundedUpParts(Dim::number(size), count, dims);
      EXPECT_EQ(parts, asDims(dealt));
      EXPECT_EQ(at(size, roundedUpParts(parse("n"), count, dims)), dealt);
      EXPECT_EQ(equalPart(Dim::number(size), count, dims), left == 0 ? parts.front() : Dim());
      EXPECT_EQ(at(size, equalPart(parse("n"), count, dims)).value(), size / count);

      const auto spans = splitAxis(Dim::number(size), parts, dims);
      ASSERT_EQ(spans.has_value(), dealt.back() >= 0);
      if (!spans)
        continue;
      Numbers places;
      for (const Span& span : *spans)
        llvm::append_range(places, placesOf(span.start, span.length, 1));
      EXPECT_EQ(places, placesOf(Dim::number(0), Dim::number(size), 1));
    }
  }
}

TEST_F(Geometry, PartsMustAddUp) {
  EXPECT_FALSE(splitAxis(Dim::number(5), asDims({2, 2}), dims));
  EXPECT_FALSE(splitAxis(Dim::number(0), asDims({INT64_MAX, INT64_MAX, 2}), dims));
  EXPECT_FALSE(splitAxis(parse("n"), {parse("n"), Dim::number(1)}, dims));
  EXPECT_TRUE(splitAxis(parse("n"), asDims({2, 2}), dims));
}

int64_t countOf(const Numbers& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

/// Tries every size for a -1. Nothing unless exactly one shape fits.
std::optional<Numbers> naiveReshape(const Numbers& input, Numbers target, Zero zero) {
  for (const auto [axis, size] : llvm::enumerate(target)) {
    if (size < -1 || (size == 0 && zero == Zero::CopiesInput && axis >= input.size()))
      return std::nullopt;
    if (size == 0 && zero == Zero::CopiesInput)
      size = input[axis];
  }
  const auto open = llvm::find(target, -1);
  if (open == target.end())
    return countOf(target) == countOf(input) ? std::optional(target) : std::nullopt;
  if (llvm::count(target, -1) > 1)
    return std::nullopt;
  std::vector<Numbers> fitting;
  for (*open = 0; *open <= countOf(input) + 1; ++*open)
    if (countOf(target) == countOf(input))
      fitting.push_back(target);
  return fitting.size() == 1 ? std::optional(fitting.front()) : std::nullopt;
}

TEST_F(Geometry, TensorsTakeTheOneShapeThatFits) {
  int fitting = 0;
  for (int round = 0; round < 5000; ++round) {
    Numbers input(between(0, 3));
    Numbers target(between(0, 3));
    std::ranges::generate(input, [&] { return pick({0, 1, 2, 2, 3, 4}); });
    std::ranges::generate(target, [&] { return pick({-2, -1, -1, -1, 0, 0, 1, 2, 3, 4}); });
    const Zero zero = pick({Zero::Stays, Zero::CopiesInput});
    const std::string bytes(countOf(input), 0);
    const std::optional<Tensor> result =
        reshapeTensor(Tensor::view(DType::U8, input, bytes), target, zero, dims);
    ASSERT_EQ(result ? std::optional(result->shape().vec()) : std::nullopt, naiveReshape(input, target, zero))
        << fmt::format("{} to {}", input, target);
    fitting += result.has_value();
  }
  EXPECT_GT(fitting, 1000);
}

TEST_F(Geometry, SymbolicReshapesHoldWhereverTheyRun) {
  int expressions = 0;
  for (int round = 0; round < 2000; ++round) {
    Reshape reshape{Dims(between(1, 3)), Dims(between(1, 3)), pick({Zero::Stays, Zero::CopiesInput})};
    std::ranges::generate(*reshape.input,
                          [&] { return parse(pick({"n", "n", "n + 1", "2 * n", "1", "2", "3"})); });
    std::ranges::generate(reshape.target,
                          [&] { return parse(pick({"n", "n + 1", "n - 1", "-1", "-1", "0", "2"})); });
    const Dims sizes = reshapedSizes(reshape, dims);
    for (int64_t n = 0; n <= 3; ++n) {
      const Numbers input = at(n, *reshape.input);
      const Numbers target = at(n, reshape.target);
      const std::optional<Numbers> expected = naiveReshape(input, target, reshape.zero);
      if (!expected)
        continue;
      SCOPED_TRACE(fmt::format("round {}: {} to {}", round, input, target));
      ASSERT_FALSE(isMalformed(reshape, dims));
      for (const auto [size, number] : llvm::zip_equal(sizes, *expected)) {
        ASSERT_TRUE(size.isUnknown() || at(n, size).value() == number) << dims.str(size);
        expressions += size.isExpression();
      }
    }
  }
  EXPECT_GT(expressions, 1000);
}

} // namespace
} // namespace rulec::geometry
