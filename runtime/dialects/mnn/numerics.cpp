#include "runtime/dialects/mnn/numerics.h"

#include "runtime/dialects/mnn/properties.h"
#include "runtime/ir/influence_table.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"

namespace rulec::mnn_format {
namespace {

using enum Influence;
using influence::positional;

/// The members of the enums that tell what a BinaryOp, a UnaryOp, an Eltwise or a Reduction computes.
constexpr InfluenceTable::Row functionRows[] = {
    {"FLOORDIV FLOORMOD", influence::jump},
    {"EQUAL NOTEQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL LOGICALOR LOGICALXOR ANY ALL", influence::jump},
    {"SUM MEAN", influence::as<arithmetic::sum>},
    {"PROD", influence::as<arithmetic::product>},
    {"REALDIV", influence::as<arithmetic::quotient>},
    {"SquaredDifference BNLL ASUM SUMSQ", influence::signless},
};

Influence functionIn(llvm::StringRef field, const Use& operand) {
  static const InfluenceTable table({{"", InfluenceTable::Letters::Upper}}, functionRows);
  Arena arena;
  return table.lookup(Name(stringOf(*operand.user(), field, arena)), operand);
}

Influence casting(const Use& operand) {
  Arena arena;
  return stringOf(*operand.user(), "dstT", arena) == "DT_FLOAT" ? Carried : Jumps;
}

/// A layer that computes in integers rounds its operand first.
Influence layer(const Use& operand) {
  const Node& node = *operand.user();
  Arena arena;
  const bool isQuantized =
      readArgumentAs<bool>(node, Name("quanParameter.has_scaleInt"), ArgumentKind::Bool, arena) == true;
  if (isQuantized)
    return Jumps;
  if (node.op().str().ends_with("MatMul"))
    return influence::matrixProduct(operand);
  if (node.operand(1))
    return influence::convolution<0>(operand);
  const llvm::StringRef channels = node.op().str() == "InnerProduct" ? "outputCount" : "common.outputCount";
  return influence::inStoredLayer(node, intOf(node, channels, arena));
}

constexpr InfluenceTable::Row opRows[] = {
    {"BinaryOp UnaryOp", [](const Use& operand) { return functionIn("opType", operand); }},
    {"Eltwise", [](const Use& operand) { return functionIn("type", operand); }},
    {"Reduction", [](const Use& operand) { return functionIn("operation", operand); }},

    {"ArgMax ArgMin TopKV2 Threshold Where Unique SetDiff1D Range Histogram", influence::jump},
    {"NonMaxSuppression NonMaxSuppressionV2 DetectionOutput DetectionPostProcess Proposal", influence::jump},
    {"FloatToInt8 DynamicQuant QuantizeV2 QuantizeMaxMin ConvInt8 DepthwiseConvInt8 EltwiseInt8",
     influence::jump},
    // Only names tie these to their subgraphs, so a path cannot be followed there.
    {"If While", influence::jump},
    // Scales, regions and grids are rounded to whole sizes and places.
    {"Interp Interp3D Resize CropAndResize ROIPooling ROIAlign GridSample", positional<Carried, Jumps>},
    {"OneHot", positional<Jumps, Jumps, Carried>},
    {"Select", positional<Jumps, Carried>},
    {"Cast", casting},
    {"CastLike", influence::conversion},

    {"CumSum", positional<Accumulated>},
    {"AbsVal Bnll", influence::signless},

    {"Convolution ConvolutionDepthwise Deconvolution DeconvolutionDepthwise Convolution3D ConvTranspose3D "
     "InnerProduct MatMul BatchMatMul",
     layer},
    {"LayerNorm", influence::rowNorm},
    {"InstanceNorm GroupNorm", influence::otherNorm},
    {"Attention LinearAttention FmhaV2 Fmhca LSTM RNN RNNSequenceGRU", influence::lost},
    {"Shape Size Rank ZerosLike EyeLike PriorBox", influence::lost},
};

} // namespace

Influence influenceOf(const Use& operand) {
  static const InfluenceTable table({{"", InfluenceTable::Letters::Camel}}, opRows);
  const Node& node = *operand.user();
  const Influence influence = table.lookup(node.op(), operand);
  if (influence == Weighted || influence == Lost)
    return mayBeRounded(*operand.value()) ? Jumps : influence;
  // A quantized value is rounded to whole steps, and what a subgraph returns may be.
  const bool isInSubgraph = node.graph() != &node.graph()->model().mainGraph();
  const auto mayJump = [&](const Value& value) {
    return mayBeRounded(value) || (isInSubgraph && value.isOutput());
  };
  return mayBeRounded(*operand.value()) || llvm::any_of(node.results(), mayJump) ? Jumps : influence;
}

} // namespace rulec::mnn_format
