#include "runtime/dialects/onnx/dialect/numerics.h"

#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/ir/influence_table.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/ir/node_facts.h"

namespace rulec::onnx_format {
namespace {

using enum Influence;
using influence::positional;

Influence clipping(const Use& operand) {
  Arena arena;
  const auto least = readArgumentAs<double>(*operand.user(), Name("min"), ArgumentKind::Float, arena);
  return least >= 0 && operand.position() == 0 ? Rectified : Carried;
}

bool isMeanOfRows(const Value* mean, const Value& rows) {
  const Node* node = mean ? mean->producer() : nullptr;
  if (!node || !node->isOp() || node->op().str() != "ReduceMean" || node->operand(0) != &rows)
    return false;
  Arena arena;
  const llvm::ArrayRef<int64_t> axes = intsOf(*node, "axes", arena).value_or(List<int64_t>()).array();
  return llvm::is_contained(axes, -1) || llvm::is_contained(axes, std::ssize(rows.type.shape) - 1);
}

Influence subtraction(const Use& operand) {
  return isMeanOfRows(operand.user()->operand(1), *operand.value())
             ? Centred
             : influence::as<arithmetic::difference>(operand);
}

/// Statistics that are large belong to readings, which it centres.
Influence batchNorm(const Use& operand) {
  return operand.position() == 0 && influence::as<arithmetic::sum>(operand) == Jumps ? NormalizedInGroups
                                                                                     : Carried;
}

Influence gridSample(const Use& operand) {
  Arena arena;
  return operand.position() == 1 && stringOf(*operand.user(), "mode", arena) == "nearest" ? Jumps : Carried;
}

/// Its second result tells where each maximum lies.
Influence maxPool(const Use& operand) { return operand.user()->results().size() > 1 ? Jumps : Carried; }

/// Stored integers lie around their zero point.
Influence dequantizing(const Use& operand) {
  return operand.position() == 0 && !operand.value()->constant ? Carried : Lost;
}

constexpr InfluenceTable::Row influenceRows[] = {
    {"ThresholdedRelu Shrink Range", influence::jump},
    {"BitCast", positional<ShowsBits>},
    {"Equal Less Greater LessOrEqual GreaterOrEqual", influence::jump},
    {"ArgMax ArgMin Hardmax TopK NonZero Unique NonMaxSuppression", influence::jump},
    {"QuantizeLinear DynamicQuantizeLinear com.microsoft.QuantizeLinear", influence::jump},
    {"ai.onnx.ml.Binarizer ai.onnx.ml.LabelEncoder ai.onnx.ml.OneHotEncoder ai.onnx.ml.TreeEnsemble "
     "ai.onnx.ml.TreeEnsembleClassifier ai.onnx.ml.TreeEnsembleRegressor",
     influence::jump},
    {"com.microsoft.DynamicQuantizeMatMul com.microsoft.DynamicQuantizeLSTM", positional<Jumps, Lost>},
    {"OneHot", positional<Jumps, Jumps, Carried>},
    // Scales and regions are rounded to whole sizes and places.
    {"Resize Upsample MaxRoiPool RoiAlign", positional<Carried, Jumps>},
    {"GridSample", gridSample},
    {"MaxPool", maxPool},
    {"Cast CastLike", influence::conversion},

    {"Sum Mean", influence::as<arithmetic::sum>},
    {"Sub", subtraction},
    {"Clip", clipping},
    {"CumSum", positional<Accumulated>},
    {"HardSigmoid ReduceL1 ReduceL2 ReduceSumSquare", influence::signless},
    {"ReduceSum ReduceMean AveragePool GlobalAveragePool", influence::summed},
    {"ReduceLogSumExp", positional<Cancels>},
    {"ReduceLogSum", positional<ShowsBits>},
    {"DequantizeLinear", dequantizing},

    {"MatMul Gemm com.microsoft.FusedMatMul", influence::matrixProduct},
    {"Conv", influence::convolution<0>},
    {"ConvTranspose", influence::convolution<1>},
    {"Einsum", influence::einsum},
    {"com.microsoft.MatMulNBits", positional<Weighted>},
    {"BatchNormalization", batchNorm},
    {"LayerNormalization", influence::rowNorm},
    {"InstanceNormalization GroupNormalization MeanVarianceNormalization", influence::otherNorm},
    {"Attention RNN GRU LSTM", influence::lost},
    {"Shape Size EyeLike IsInf IsNaN", influence::lost},
};

constexpr llvm::StringLiteral selectingOps =
    "Constant ConstantOfShape Identity Reshape Flatten Squeeze Unsqueeze Transpose Expand Tile Concat Split "
    "Slice Gather* Pad Where Compress DepthToSpace SpaceToDepth ReverseSequence EyeLike OneHot Neg Abs "
    "Floor Ceil Round TopK Trilu";

/// IEEE 754 fixes these. Runtimes take narrower floats through f32, and may skip the rounding in between.
constexpr llvm::StringLiteral correctlyRoundedOps = "Add Sub Mul Div Reciprocal Sqrt Cast CastLike";

} // namespace

Influence influenceOf(const Use& operand) {
  static const InfluenceTable table({{"", InfluenceTable::Letters::Camel}}, influenceRows);
  const Node& node = *operand.user();
  const Influence influence = table.lookup(node.op(), operand);
  const Parameter* parameter = node.schema ? node.schema->operandAt(operand.position()) : nullptr;
  const bool isIndex = parameter && !parameter->dtypes.contains(DType::F32) && operand.position() > 0 &&
                       !isFloat(operand.value()->type.dtype);
  return isIndex || (node.op().str() == "Where" && operand.position() == 0) ? Lost : influence;
}

bool isExact(const Node& node) {
  const llvm::StringRef op = node.op().str();
  const auto isNarrow = [](const Value& result) { return bitWidth(result.type.dtype) < 32; };
  if (Arena arena; isAmong(op, "Scatter*"))
    return !llvm::is_contained({"add", "mul"}, stringOf(node, "reduction", arena));
  return isAmong(op, selectingOps) ||
         (isAmong(op, correctlyRoundedOps) && llvm::none_of(node.results(), isNarrow));
}

} // namespace rulec::onnx_format
