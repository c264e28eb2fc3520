// For TFLite and Circle.
#include "tools/verify/guides/tflite/proposals.h"

namespace rulec::guides::for_tflite {
namespace {

constexpr llvm::StringLiteral usualOps =
    "ADD SUB MUL DIV MAXIMUM MINIMUM NEG ABS SQUARE SQRT RSQRT EXP LOGISTIC TANH RELU RELU6 LEAKY_RELU "
    "HARD_SWISH FLOOR "
    "LESS EQUAL SELECT_V2 CAST QUANTIZE DEQUANTIZE RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE CONCATENATION PACK "
    "UNPACK "
    "SPLIT SLICE STRIDED_SLICE PAD TILE GATHER SHAPE CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED BATCH_MATMUL "
    "MAX_POOL_2D AVERAGE_POOL_2D SOFTMAX MEAN SUM REDUCE_MAX ARG_MAX";

class TFLiteGuide final : public OpGuide {
public:
  void propose(Sketch& sketch) const override {
    if (!proposeFrom(movementProposals(), sketch))
      proposeFrom(arithmeticProposals(), sketch);
    sketch.text("fused_activation_function",
                sketch.oneOf({"NONE", "NONE", "RELU", "RELU", "RELU6", "RELU6", "RELU_N1_TO_1", "TANH"}));
  }

  void describe(Sketch& sketch, llvm::MutableArrayRef<Description> operands,
                llvm::MutableArrayRef<Description> results) const override {
    for_tflite::describe(sketch, operands, results);
  }

  bool isWorthRunning(const Node& node) const override { return hasSoundQuantization(node); }
  bool isCustomary(const Node& node) const override { return for_tflite::isCustomary(node); }
  double quantumOf(const Value& value) const override { return for_tflite::quantumOf(value); }
  bool letsCallersResize() const override { return true; }

  std::vector<llvm::StringRef> commonOps() const override { return namesIn(usualOps); }

  llvm::ArrayRef<DType> usualDTypes() const override {
    using enum DType;
    static constexpr DType usual[] = {F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32,
                                      I8,  I8,  I8,  I8,  I8,  U8,  I16, I32, I32, I32, I64, F16, Bool};
    return usual;
  }

  llvm::StringRef zeroSignReader() const override { return "RSQRT"; }
  bool definesZeroSign(Name op) const override {
    return isListed(op, "ADD SUB MUL DIV NEG RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE SLICE STRIDED_SLICE");
  }

  bool isArithmetic(Name op) const override {
    return definesZeroSign(op) ||
           isListed(op, "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED BATCH_MATMUL PAD");
  }
};

} // namespace
} // namespace rulec::guides::for_tflite

namespace rulec::guides {

const OpGuide& tflite() {
  static const for_tflite::TFLiteGuide instance;
  return instance;
}

} // namespace rulec::guides
