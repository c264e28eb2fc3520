#include "runtime/formats/webdnn/numerics.h"

#include "runtime/ir/influence_table.h"

namespace rulec::webdnn {
namespace {

using enum Influence;
using influence::positional;

constexpr InfluenceTable::Row rows[] = {
    {"Greater GreaterEqual ThresholdRelu ArgMin ArgMax", influence::jump},
    // Conditions and indices are floats too.
    {"Select Embedding", positional<Jumps, Carried>},

    {"ElementwiseAdd", influence::as<arithmetic::sum>},
    {"ElementwiseMul", influence::as<arithmetic::product>},
    {"ElementwiseDiv", influence::as<arithmetic::quotient>},
    {"ElementwisePow", influence::as<arithmetic::power>},
    {"ScalarAdd",
     [](const Use& operand) { return influence::besideAttribute("value", arithmetic::sum, operand); }},
    {"ScalarAffine",
     [](const Use& operand) { return influence::besideAttribute("bias", arithmetic::sum, operand); }},
    {"ScalarPow",
     [](const Use& operand) { return influence::besideAttribute("value", arithmetic::power, operand); }},
    {"HardSigmoid", influence::signless},

    {"Tensordot Linear Convolution2D Deconvolution2D", influence::layer},
};

} // namespace

Influence influenceOf(const Use& operand) {
  static const InfluenceTable table({{"", InfluenceTable::Letters::Camel}}, rows);
  return table.lookup(operand.user()->op(), operand);
}

} // namespace rulec::webdnn
