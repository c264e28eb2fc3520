#include "runtime/ir/executor.h"

#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/text/text.h"
#include "runtime/job/validate/difference.h"
#include "runtime/kernels/elements.h"

#include <gmock/gmock.h>

#include <cmath>

namespace rulec::execute {
namespace {

using testing::HasSubstr;

std::unique_ptr<Model> parse(const std::string& graph) {
  const std::string text = "<ir_version: 8, opset_import: [\"\" : 18]>\n" + graph;
  return llvm::cantFail(onnx_format::readBytes(
      llvm::cantFail(onnx_format::parseText(text, Limits::defaults())), Limits::defaults()));
}

const Executor& executor() { return *llvm::cantFail(onnx_format::dialect().executor()); }

Tensor floats(llvm::ArrayRef<double> elements) {
  return *kernels::storeAs(kernels::fromFloats(static_cast<int64_t>(elements.size()), elements), DType::F32);
}

TEST(Executor, GivesOutputsInOrder) {
  const auto model = parse("g (float[N] x) => (float[N] z, float[N] y) { y = Relu(x) z = Neg(x) }");
  EXPECT_EQ(llvm::toString(executor().validate(*model)), "");
  const auto session = llvm::cantFail(executor().load(*model));
  EXPECT_EQ(llvm::cantFail(session->run({{"x", floats({1, -2})}}, {})),
            (std::vector{floats({-1, 2}), floats({1, 0})}));
  EXPECT_EQ(llvm::cantFail(session->run({{"x", floats({})}}, {})), (std::vector{floats({}), floats({})}));
  EXPECT_THAT(llvm::toString(session->run({{"other", floats({1})}}, {}).takeError()), HasSubstr("other"));
}

TEST(Executor, PassesStrings) {
  const auto model = parse("g (string[2] x) => (string[2] y) { y = Identity(x) }");
  const Tensor strings = Tensor::view(DType::String, {2}, {"\2\0\0\0\0\0\0\0ab\0\0\0\0\0\0\0\0", 18});
  EXPECT_EQ(llvm::cantFail(llvm::cantFail(executor().load(*model))->run({{"x", strings}}, {})),
            std::vector{strings});
}

TEST(Executor, SaysWhyAModelIsInvalid) {
  const auto model = parse("g (float[2] x, float[3] y) => (float[2] z) { z = Add(x, y) }");
  EXPECT_THAT(llvm::toString(executor().validate(*model)), HasSubstr("Incompatible dimensions"));
  EXPECT_THAT(llvm::toString(executor().load(*model).takeError()), HasSubstr("Incompatible dimensions"));
}

TEST(Difference, TreatsSpecialFloats) {
  const auto agree = [](double expected, double actual) {
    return compareTensors(floats({expected}), floats({actual}), {.relative = 0.1}).withinTolerance;
  };
  EXPECT_TRUE(agree(NAN, -NAN));
  EXPECT_TRUE(agree(0.0, -0.0));
  EXPECT_TRUE(agree(INFINITY, INFINITY));
  EXPECT_FALSE(agree(INFINITY, -INFINITY));
  EXPECT_FALSE(agree(INFINITY, 1));
  EXPECT_FALSE(agree(1, NAN));
}

TEST(Difference, PointsAtAnElementOutOfTolerance) {
  const Difference difference =
      compareTensors(floats({100, 1, 100}), floats({105, 2, 106}), {.relative = 0.1});
  EXPECT_FALSE(difference.withinTolerance);
  EXPECT_EQ(difference.index, 1U);
  EXPECT_EQ(difference.largest, 1);
}

TEST(Difference, WantsEqualTypesAndIntegers) {
  EXPECT_FALSE(compareTensors(floats({1}), floats({1, 1}), {}).typesAgree);
  const Tensor largest = kernels::fromInts({}, {INT64_MAX});
  EXPECT_FALSE(compareTensors(largest, kernels::fromInts({}, {INT64_MAX - 1}), {1, 1}).withinTolerance);
}

} // namespace
} // namespace rulec::execute
