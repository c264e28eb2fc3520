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

    {"Sin Cos Tan", positional<Periodic>},
    {"ElementwiseAdd", influence::sum},
    {"ElementwiseMul", influence::product},
    {"ElementwiseDiv", influence::quotient},
    {"ElementwisePow", influence::power},
    {"Rsqrt ScalarPow", influence::reciprocal},
    {"Abs Exp Log Cosh Acos Sigmoid HardSigmoid Softplus", influence::signless},

    {"Tensordot Linear Convolution2D Deconvolution2D", influence::layer},
    {"Softmax", influence::lost},
};

} // namespace

Influence influenceOf(const Use& operand) {
  static const InfluenceTable table(rows);
  return table.lookup(operand.user()->op(), operand);
}

} // namespace rulec::webdnn
