#include "runtime/dialects/webdnn/numerics.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/influence_table.h"
#include "runtime/ir/layer_influence.h"

namespace rulec::webdnn {
namespace {

using enum Influence;
using influence::positional;

/// `scale * x + bias`, where ScalarMul calls the one `value` and ScalarAdd the other.
Influence affine(const Use& operand) {
  const Node& node = *operand.user();
  Arena arena;
  const auto numberOf = [&](llvm::StringRef op, llvm::StringRef name) {
    return readArgumentAs<double>(node, Name(node.op().str() == op ? "value" : name), ArgumentKind::Float,
                                  arena);
  };
  const std::optional<double> bias = numberOf("ScalarAdd", "bias");
  const Influence ofSum = bias ? arithmetic::beside(bias, arithmetic::sum) : Carried;
  return numberOf("ScalarMul", "scale").value_or(1) < 0 || bias.value_or(0) < 0 ? either(ofSum, Cancels)
                                                                                : ofSum;
}

constexpr InfluenceTable::Row rows[] = {
    {"Greater GreaterEqual ThresholdRelu ArgMin ArgMax", influence::jump},
    // Conditions and indices are floats too.
    {"Select Embedding", positional<Jumps, Carried>},

    {"ElementwiseAdd", influence::as<arithmetic::sum>},
    {"ElementwiseMul", influence::as<arithmetic::product>},
    {"ElementwiseDiv", influence::as<arithmetic::quotient>},
    {"ElementwisePow", influence::as<arithmetic::power>},
    {"ScalarAdd ScalarMul ScalarAffine", affine},
    {"Sum AveragePooling2D", influence::summed},
    {"ScalarPow",
     [](const Use& operand) { return influence::besideAttribute("value", arithmetic::power, operand); }},
    {"HardSigmoid", influence::signless},

    {"Tensordot Linear", influence::matrixProduct},
    {"Convolution2D Deconvolution2D", influence::convolution<0>},
};

} // namespace

Influence influenceOf(const Use& operand) {
  static const InfluenceTable table({{"", InfluenceTable::Letters::Camel}}, rows);
  return table.lookup(operand.user()->op(), operand);
}

} // namespace rulec::webdnn
