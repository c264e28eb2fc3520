#include "runtime/dialects/tflite/numerics.h"

#include "runtime/dialects/tflite/sizes.h"
#include "runtime/ir/influence_table.h"
#include "runtime/ir/layer_influence.h"

namespace rulec::tflite_format {
namespace {

using enum Influence;
using influence::positional;

/// A kernel with integer weights rounds its float input to integers first.
template <size_t Input, size_t Weights, InfluenceTable::Rule Otherwise> Influence hybrid(const Use& operand) {
  const Value* weights = operand.user()->operand(Weights);
  return operand.position() == Input && weights && isInteger(weights->type.dtype) ? Jumps
                                                                                  : Otherwise(operand);
}

Influence transposedConvolution(const Use& operand) {
  return operand.position() == 0 ? Lost : influence::inConvolution(operand, {.data = 2, .weights = 1}, 0);
}

constexpr InfluenceTable::Row influenceRows[] = {
    {"FLOOR_DIV FLOOR_MOD RANGE BUCKETIZE QUANTIZE FAKE_QUANT", influence::jump},
    {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", influence::jump},
    {"ARG_MAX ARG_MIN TOPK_V2 WHERE UNIQUE MULTINOMIAL LSH_PROJECTION NON_MAX_SUPPRESSION_V4 "
     "NON_MAX_SUPPRESSION_V5 custom.TFLite_Detection_PostProcess",
     influence::jump},
    {"STABLEHLO_COMPARE STABLEHLO_SORT", influence::jump},
    // What a subgraph or the reader of a variable makes of a number is not followed.
    {"IF WHILE CALL STABLEHLO_CASE STABLEHLO_WHILE STABLEHLO_COMPOSITE ASSIGN_VARIABLE", influence::jump},
    {"CAST STABLEHLO_CONVERT", influence::conversion},
    {"BITCAST", positional<ShowsBits>},

    {"ADD_N", influence::as<arithmetic::sum>},
    {"SUM MEAN AVERAGE_POOL_2D", influence::summed},
    {"CUMSUM", positional<Accumulated>},
    {"SQUARED_DIFFERENCE L2_POOL_2D", influence::signless},

    {"FULLY_CONNECTED BATCH_MATMUL", hybrid<0, 1, influence::matrixProduct>},
    {"CONV_2D", hybrid<0, 1, influence::convolution<0>>},
    {"DEPTHWISE_CONV_2D CONV_3D", hybrid<0, 1, influence::convolution<-1>>},
    {"TRANSPOSE_CONV CONV_3D_TRANSPOSE", hybrid<2, 1, transposedConvolution>},
    {"STABLEHLO_CONVOLUTION", influence::convolution<0>},
    {"STABLEHLO_DOT_GENERAL", influence::matrixProduct},
    {"RNN SVDF UNIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_RNN", hybrid<0, 1, influence::lost>},
    {"LSTM UNIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_LSTM", hybrid<0, 2, influence::lost>},
    {"INSTANCE_NORM", influence::otherNorm},
    {"GRU ATTENTION SHAPE RANK ZEROS_LIKE", influence::lost},
};

} // namespace

Influence influenceOf(const Use& operand) {
  constexpr auto upper = InfluenceTable::Letters::Upper;
  static const InfluenceTable table({{"", upper}, {"STABLEHLO_", upper}}, influenceRows);
  const Node& node = *operand.user();
  // Nor is what a caller makes of the results of a subgraph.
  if (node.kind() == NodeKind::Outputs)
    return entryGraphs(node.graph()->model()).contains(node.graph()) ? Carried : Jumps;
  return table.lookup(node.op(), operand);
}

} // namespace rulec::tflite_format
