// The quantization of the values that a rule builds.

#include "tests/command/command_fixture.h"

namespace rulec {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class BuiltValue : public Command {
protected:
  /// The model after the rule. It has `x`, and `y` is at a scale of 0.25 unless the statements say otherwise.
  std::string rewrite(const std::string& rule, const std::string& statements) {
    write("r.rules", "dialect tflite\nrule r { " + rule + " }");
    write("m.graph", "dialect tflite\ninput x: i8[2, 3]; x.scale = [0.5]; x.zero_point = [1]\n" + statements +
                         "\ny.scale = [0.25]; y.zero_point = [-128]");
    EXPECT_EQ(run("--apply r.rules m.graph"), 0) << err;
    return read("m.opt.graph");
  }

  std::string refusalOf(const std::string& rule, const std::string& statements) {
    rewrite(rule, statements);
    EXPECT_THAT(out, HasSubstr("no rule fired"));
    EXPECT_THAT(err, HasSubstr("r.rules:2"));
    return err;
  }
};

TEST_F(BuiltValue, InheritsFromDataThatIsOnlyMoved) {
  const std::string model = rewrite(
      "before y = RELU(x); after y = RELU6(RESHAPE(TRANSPOSE(x, [1, 0]), shape = [2, 3]))", "y = RELU(x)");
  EXPECT_THAT(err, IsEmpty());
  EXPECT_EQ(llvm::StringRef(model).count(".scale = [0.5]"), 3U) << model;
  EXPECT_EQ(llvm::StringRef(model).count(".zero_point = [1]"), 3U) << model;
}

constexpr const char* rowsWithScales =
    "const w: i8[2, 3] = [1, 2, 3, 4, 5, 6]\n"
    "w.scale = [1.0, 2.0]; w.zero_point = [0, 0]\ny = FULLY_CONNECTED(x, w)";

TEST_F(BuiltValue, HasItsScalesAlongTheAxisThatATransposeGivesThem) {
  EXPECT_THAT(rewrite("before y = FULLY_CONNECTED(x, w); after y = BATCH_MATMUL(x, TRANSPOSE(w, [1, 0]))",
                      rowsWithScales),
              HasSubstr(".quantized_dimension = 1"));
  EXPECT_THAT(refusalOf("before y = FULLY_CONNECTED(x, w); after y = BATCH_MATMUL(x, RESHAPE(w, [3, 2]))",
                        rowsWithScales),
              HasSubstr("the new RESHAPE is i8 and would have no scale"));
}

TEST_F(BuiltValue, IsRefusedWithoutAScaleIfItIsComputed) {
  EXPECT_THAT(refusalOf("before y = RELU(TRANSPOSE(x, p)); after y = TRANSPOSE(RELU(x), p)",
                        "t = TRANSPOSE(x, [1, 0]); t.scale = [0.5]; t.zero_point = [1]\ny = RELU(t)"),
              HasSubstr("the new RELU is i8 and would have no scale"));
}

TEST_F(BuiltValue, IsRefusedWithAScaleButNoZeroPoint) {
  EXPECT_THAT(
      refusalOf("before y = RELU6(x); after { t = RELU(x); t.scale = y.scale; y = TANH(t) }", "y = RELU6(x)"),
      HasSubstr("needs a `zero_point` for each `scale`"));
}

TEST_F(BuiltValue, IsRefusedIfItIsAConstantThatNeedsAScale) {
  EXPECT_THAT(refusalOf("before y = RELU(x); after y = MAXIMUM(x, 0)", "y = RELU(x)"),
              HasSubstr("operand 2 of the new MAXIMUM is i8 and has no scale"));
  EXPECT_THAT(refusalOf("before y = FULLY_CONNECTED(x, w: const); after y = BATCH_MATMUL(x, transpose(w))",
                        rowsWithScales),
              HasSubstr("operand 2 of the new BATCH_MATMUL is i8 and has no scale"));
}

TEST_F(BuiltValue, IsRefusedIfMovedDataWouldMeanSomethingElse) {
  EXPECT_THAT(
      refusalOf("before y = QUANTIZE(x); after y = RESHAPE(x, shape = [2, 3])", "y: i8 = QUANTIZE(x)"),
      HasSubstr("the new RESHAPE only moves data"));
}

} // namespace
} // namespace rulec
