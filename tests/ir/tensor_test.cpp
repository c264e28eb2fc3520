#include "runtime/tensor/tensor.h"

#include "runtime/tensor/element_memory.h"

#include <gtest/gtest.h>

namespace rulec {
namespace {

TEST(DType, SpellingsReadBack) {
  for (const DType dtype : allDTypes())
    EXPECT_EQ(parseDType(spelling(dtype)), dtype);
  EXPECT_EQ(parseDType("bf16"), DType::BF16);
  EXPECT_EQ(parseDType("string"), DType::String);
  EXPECT_FALSE(parseDType("opaque"));
}

TEST(Tensor, ALargeOneTakesOverTheMemoryOfOneThatHasGone) {
  constexpr int64_t size = (3 << 20) + 1;
  const ElementRecycler recycler;
  Tensor first = Tensor::allocate(DType::U8, size);
  first.mutableData()[size - 1] = 7;
  EXPECT_NE(Tensor::allocate(DType::U8, 2 * size).bytes().data(), first.bytes().data());
  first = {};
  const Tensor second = Tensor::allocate(DType::U8, size);
  EXPECT_EQ(second.bytes().back(), 7);
  EXPECT_NE(Tensor::allocate(DType::U8, size).bytes().data(), second.bytes().data());
}

TEST(Tensor, ByteSizeRefusesWhatCannotBeStored) {
  constexpr int64_t huge = int64_t{1} << 40;
  EXPECT_EQ(Tensor::byteSize(DType::F32, {}), 4U);
  EXPECT_EQ(Tensor::byteSize(DType::I4, {3, 3}), 5U);
  EXPECT_EQ(Tensor::byteSize(DType::F32, {huge, 0}), 0U);
  EXPECT_FALSE(Tensor::byteSize(DType::F32, {0, huge, huge}));
  EXPECT_FALSE(Tensor::byteSize(DType::F32, {-1}));
  EXPECT_FALSE(Tensor::byteSize(DType::String, {1}));
}

TEST(Tensor, EqualityLooksAtEveryByte) {
  std::string bytes(5000, 'x');
  const Tensor copy = Tensor::copy(DType::U8, {5000}, bytes);
  const Tensor view = Tensor::view(DType::U8, {5000}, bytes);
  EXPECT_TRUE(copy == view);
  EXPECT_EQ(copy.hash(), view.hash());
  EXPECT_FALSE(copy == view.withShape({50, 100}));
  EXPECT_FALSE(copy == Tensor::view(DType::I8, {5000}, bytes));
  bytes[1000] = 'y';
  EXPECT_FALSE(copy == view);
}

} // namespace
} // namespace rulec
