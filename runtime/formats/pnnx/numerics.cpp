#include "runtime/formats/pnnx/numerics.h"

#include "runtime/ir/influence_table.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/ir/node_facts.h"

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace rulec::pnnx {
namespace {

using enum Influence;
using influence::positional;

/// A part of the text of an expression.
struct Term {
  /// That of the operand in question on this part; nothing if the part does not name it.
  std::optional<Influence> influence;
  std::optional<double> number;
  /// The signs of the operands are not known here.
  bool isNeverNegative = false;
};

/// A list is a call of the function without a name.
struct Call {
  llvm::StringRef function;
  llvm::SmallVector<Term, 2> arguments;
};

Influence influenceOfArgument(const Call& call, size_t position) {
  if (call.function == "int")
    return Jumps;
  if (call.function == "size")
    return Lost;
  const std::optional<double> other =
      call.arguments.size() == 2 ? call.arguments[1 - position].number : std::nullopt;
  return arithmetic::beside(other, arithmetic::ruleOf(call.function), position);
}

Term resultOf(const Call& call) {
  llvm::SmallVector<Influence, 2> onCall;
  SignOfResult sign;
  for (const Term& argument : call.arguments) {
    onCall.push_back(influenceOfArgument(call, onCall.size()));
    sign.add(onCall.back(), argument.number.has_value(), [&] { return argument.isNeverNegative; });
  }
  Term result{{}, {}, sign.isNeverNegative()};
  for (const auto [argument, influence] : llvm::zip_equal(call.arguments, onCall)) {
    const Influence outer = influence == Summed && result.isNeverNegative ? Unsigned : influence;
    if (argument.influence)
      result.influence = either(result.influence.value_or(Lost), chained(*argument.influence, outer));
  }
  return result;
}

Term leaf(llvm::StringRef word, const Use& operand) {
  if (size_t index = 0; word.consume_front("@"))
    return !word.getAsInteger(10, index) && index == operand.position() ? Term{Carried, {}} : Term();
  double number = 0;
  return llvm::to_float(word, number) ? Term{{}, number, number >= 0} : Term();
}

/// The strongest of the places where a text such as `floor(mul(@0,2))` names the operand.
Influence inExpression(const Use& operand) {
  Arena arena;
  llvm::StringRef text = stringOf(*operand.user(), "expr", arena);
  std::vector<Call> open(1);
  while (!text.empty()) {
    const llvm::StringRef word = text.substr(0, text.find_first_of("([,])"));
    const llvm::StringRef mark = text.substr(word.size(), 1);
    text = text.substr(word.size() + 1);
    if (mark == "(" || mark == "[")
      open.push_back({word, {}});
    else if (!word.empty())
      open.back().arguments.push_back(leaf(word, operand));
    if ((mark == ")" || mark == "]") && open.size() > 1) {
      const Term result = resultOf(open.back());
      open.pop_back();
      open.back().arguments.push_back(result);
    }
  }
  if (open.size() > 1)
    return Jumps;
  const Term whole = resultOf(open.front());
  const Influence influence = whole.influence.value_or(Lost);
  // The weaker influences would vouch for the sign of the result.
  return influence == Lost || whole.isNeverNegative ? influence : either(influence, Cancels);
}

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

constexpr InfluenceTable::Row rows[] = {
    {"pnnx.Expression", inExpression},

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
    {"torch.add",
     [](const Use& operand) { return influence::besideAttribute("other", arithmetic::sum, operand); }},
    {"torch.sub",
     [](const Use& operand) { return influence::besideAttribute("other", arithmetic::difference, operand); }},
    {"torch.pow",
     [](const Use& operand) { return influence::besideAttribute("exponent", arithmetic::power, operand); }},
    {"torch.mul",
     [](const Use& operand) { return influence::besideAttribute("other", arithmetic::product, operand); }},
    {"torch.div",
     [](const Use& operand) { return influence::besideAttribute("other", arithmetic::quotient, operand); }},
    {"torch.sum torch.mean", influence::summed},
    {"torch.logsumexp", positional<Cancels>},
    {"torch.norm torch.std torch.var nn.Hardsigmoid F.hardsigmoid", influence::signless},

    {"nn.Linear nn.Conv1d nn.Conv2d nn.Conv3d nn.ConvTranspose1d nn.ConvTranspose2d nn.ConvTranspose3d",
     storedLayer},
    {"F.conv1d F.conv2d F.conv3d", influence::convolution<0>},
    {"F.conv_transpose1d F.conv_transpose2d F.conv_transpose3d", influence::convolution<1>},
    {"F.linear torch.matmul torch.mm torch.bmm torch.mv", influence::matrixProduct},
    {"torch.addmm torch.baddbmm",
     [](const Use& operand) {
       return influence::inMatrixProduct(operand, {1, 2});
     }},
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
