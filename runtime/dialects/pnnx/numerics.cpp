#include "runtime/dialects/pnnx/numerics.h"

#include "runtime/dialects/pnnx/expression_influence.h"
#include "runtime/ir/influence_table.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/ir/node_facts.h"

namespace rulec::pnnx {
namespace {

using enum Influence;
using influence::positional;

/// With `dim`, a second result tells where the extreme lies.
Influence choosing(const Use& operand) { return operand.user()->results().size() > 1 ? Jumps : Carried; }

Influence sampling(const Use& operand) {
  Arena arena;
  return operand.position() > 0 && stringOf(*operand.user(), "mode", arena) == "nearest" ? Jumps : Carried;
}

Influence storedLayer(const Use& operand) {
  const Node& node = *operand.user();
  Arena arena;
  return influence::inStoredLayer(
      node, intOf(node, gives(node, "out_features") ? "out_features" : "out_channels", arena));
}

Influence productAfterBias(const Use& operand) {
  return influence::inMatrixProduct(operand, {.data = 1, .weights = 2});
}

/// A number in the place of the second operand is the attribute `other`.
template <arithmetic::Rule Function> Influence binary(const Use& operand) {
  return influence::besideAttribute("other", Function, operand);
}

constexpr InfluenceTable::Row rows[] = {
    {"pnnx.Expression", influenceInExpression},

    {"torch.arange torch.eq torch.ne torch.lt torch.le torch.gt torch.ge", influence::jump},
    {"torch.logical_and torch.logical_or torch.logical_xor torch.logical_not", influence::jump},
    {"nn.Threshold F.threshold nn.Hardshrink F.hardshrink", influence::jump},
    {"torch.argmax torch.argmin torch.topk", influence::jump},
    {"nn.quantized.Quantize torch.quantize_per_tensor", influence::jump},
    {"torch.max torch.min nn.MaxPool1d nn.MaxPool2d nn.MaxPool3d F.max_pool1d F.max_pool2d F.max_pool3d "
     "nn.AdaptiveMaxPool1d nn.AdaptiveMaxPool2d nn.AdaptiveMaxPool3d F.adaptive_max_pool1d "
     "F.adaptive_max_pool2d F.adaptive_max_pool3d",
     choosing},
    {"torch.where", positional<Jumps, Carried>},
    {"nn.Upsample F.upsample F.interpolate torchvision.ops.RoIAlign", positional<Carried, Jumps>},
    {"F.grid_sample", sampling},
    {"Tensor.to Tensor.type_as", influence::conversion},

    {"torch.cumsum", positional<Accumulated>},
    {"torch.add", binary<arithmetic::sum>},
    {"torch.sub", binary<arithmetic::difference>},
    {"torch.pow",
     [](const Use& operand) { return influence::besideAttribute("exponent", arithmetic::power, operand); }},
    {"torch.mul", binary<arithmetic::product>},
    {"torch.div", binary<arithmetic::quotient>},
    {"torch.sum torch.mean", influence::summed},
    {"torch.logsumexp", positional<Cancels>},
    {"torch.norm torch.std torch.var nn.Hardsigmoid F.hardsigmoid", influence::signless},

    {"nn.Linear nn.Conv1d nn.Conv2d nn.Conv3d nn.ConvTranspose1d nn.ConvTranspose2d nn.ConvTranspose3d",
     storedLayer},
    {"F.conv1d F.conv2d F.conv3d", influence::convolution<0>},
    {"F.conv_transpose1d F.conv_transpose2d F.conv_transpose3d", influence::convolution<1>},
    {"F.linear torch.matmul torch.mm torch.bmm torch.mv", influence::matrixProduct},
    {"torch.addmm torch.baddbmm", productAfterBias},
    {"torch.einsum", influence::einsum},
    {"nn.LayerNorm F.layer_norm", influence::rowNorm},
    {"nn.GroupNorm F.group_norm nn.InstanceNorm1d nn.InstanceNorm2d nn.InstanceNorm3d", influence::otherNorm},
    {"nn.Softmax2d", positional<Relative>},
    {"nn.MultiheadAttention F.scaled_dot_product_attention nn.RNN nn.GRU nn.LSTM", influence::lost},
    {"Tensor.size torch.empty_like torch.ones_like torch.zeros_like torch.randn_like", influence::lost},
    {"Tensor.expand_as Tensor.reshape_as Tensor.view_as", positional<Carried, Lost>},
};

} // namespace

Influence influenceOf(const Use& operand) {
  using enum InfluenceTable::Letters;
  static const InfluenceTable table({{"torch.", Lower}, {"F.", Lower}, {"nn.", Camel}}, rows);
  const Node& node = *operand.user();
  // An op that is not in the table, such as torch.sort, shows by integer results that it has made a choice.
  const auto isWhole = [](const Value& result) {
    return isInteger(result.type.dtype) || result.type.dtype == DType::Bool;
  };
  return !node.schema && llvm::any_of(node.results(), isWhole) ? Jumps : table.lookup(node.op(), operand);
}

} // namespace rulec::pnnx
