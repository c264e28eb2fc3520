#include "runtime/formats/pnnx/numerics.h"

#include "runtime/ir/influence_table.h"
#include "runtime/ir/node_facts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <cmath>
#include <vector>

namespace rulec::pnnx {
namespace {

using enum Influence;
using influence::positional;

/// A part of the text of an expression.
struct Term {
  /// That of the operand in question on this part.
  Influence influence = Lost;
  /// NaN unless the part is a number.
  double number = std::nan("");
};

/// A list is a call of the function without a name.
struct Call {
  llvm::StringRef function;
  llvm::SmallVector<Term, 2> arguments;
};

Influence influenceOfArgument(llvm::StringRef function, size_t position, double otherNumber) {
  const bool mayBeOddAndNegative = !(otherNumber > 0) && std::fmod(otherNumber, 2) != 0;
  return llvm::StringSwitch<Influence>(function)
      .Cases({"floor", "ceil", "round", "trunc", "sign", "int", "floor_divide", "fmod", "remainder", "atan2"},
             Jumps)
      .Cases({"add", "sub"}, std::abs(otherNumber) > 0 ? CarriedWithoutZeroSign : Carried)
      .Case("div", position == 1 ? Divides : Carried)
      .Case("pow", position == 0 && mayBeOddAndNegative ? Divides : Carried)
      .Cases({"reciprocal", "rsqrt"}, Divides)
      .Cases({"abs", "square", "exp", "log", "log10", "logaddexp", "cosh", "acos"}, CarriedWithoutZeroSign)
      .Cases({"sin", "cos", "tan"}, Periodic)
      .Case("size", Lost)
      .Default(Carried);
}

/// Of an operand on a call, given its influence on an argument and that of the argument on the call.
Influence compose(Influence inner, Influence outer) {
  if (inner == Lost || inner == Jumps || inner == Periodic)
    return inner;
  return inner == Carried || outer == Lost || outer == Jumps || outer == Periodic ? outer : inner;
}

Influence stronger(Influence a, Influence b) {
  static constexpr Influence ascending[] = {Lost, CarriedWithoutZeroSign, Carried, Divides, Jumps, Periodic};
  return llvm::find(ascending, a) < llvm::find(ascending, b) ? b : a;
}

Term resultOf(const Call& call) {
  Term result;
  const bool isSum = call.function == "add" || call.function == "sub";
  for (const auto [position, argument] : llvm::enumerate(call.arguments)) {
    const double other = call.arguments.size() == 2 ? call.arguments[1 - position].number : std::nan("");
    // A large summand rounds or cancels, as in `influence::sum`.
    const Influence onCall =
        isSum && std::abs(other) >= 256 ? Jumps : influenceOfArgument(call.function, position, other);
    result.influence = stronger(result.influence, compose(argument.influence, onCall));
  }
  return result;
}

Term leaf(llvm::StringRef word, const Use& operand) {
  Term term;
  if (size_t index = 0; word.consume_front("@"))
    term.influence = !word.getAsInteger(10, index) && index == operand.position() ? Carried : Lost;
  else if (double number = 0; llvm::to_float(word, number))
    term.number = number;
  return term;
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
  return open.size() == 1 ? resultOf(open.front()).influence : Jumps;
}

/// With `dim`, a second result tells where the extreme lies.
Influence choosing(const Use& operand) { return operand.user()->results().size() > 1 ? Jumps : Carried; }

Influence sampling(const Use& operand) {
  Arena arena;
  return operand.position() > 0 && stringOf(*operand.user(), "mode", arena) == "nearest" ? Jumps : Carried;
}

constexpr InfluenceTable::Row rows[] = {
    {"pnnx.Expression", inExpression},

    {"torch.floor torch.ceil torch.round torch.trunc torch.frac torch.sign torch.floor_divide torch.fmod "
     "torch.remainder torch.atan2 torch.arange",
     influence::jump},
    {"torch.eq torch.ne torch.lt torch.le torch.gt torch.ge torch.logical_and torch.logical_or "
     "torch.logical_xor "
     "torch.logical_not",
     influence::jump},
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

    {"torch.sin torch.cos torch.tan", positional<Periodic>},
    {"torch.cumsum", positional<Accumulated>},
    {"torch.add", influence::sum},
    {"torch.sub", influence::difference},
    {"torch.mul", influence::product},
    {"torch.div", influence::quotient},
    {"torch.reciprocal torch.rsqrt", influence::reciprocal},
    {"torch.pow", influence::power},
    {"torch.abs torch.square torch.exp torch.log torch.log10 torch.cosh torch.acos torch.logsumexp "
     "torch.norm torch.std torch.var nn.Sigmoid F.sigmoid nn.Hardsigmoid F.hardsigmoid nn.Softplus "
     "F.softplus",
     influence::signless},

    {"nn.Linear nn.Conv1d nn.Conv2d nn.Conv3d nn.ConvTranspose1d nn.ConvTranspose2d nn.ConvTranspose3d "
     "F.linear F.conv1d F.conv2d F.conv3d F.conv_transpose1d F.conv_transpose2d F.conv_transpose3d",
     influence::layer},
    {"torch.matmul torch.mm torch.bmm torch.mv torch.einsum", positional<Weighted>},
    {"torch.addmm torch.baddbmm", positional<Carried, Weighted>},
    {"nn.LayerNorm F.layer_norm nn.GroupNorm F.group_norm nn.InstanceNorm1d nn.InstanceNorm2d "
     "nn.InstanceNorm3d",
     influence::norm},
    {"nn.Softmax nn.Softmax2d nn.Softmin nn.LogSoftmax F.softmax F.softmin F.log_softmax "
     "nn.MultiheadAttention "
     "F.scaled_dot_product_attention nn.RNN nn.GRU nn.LSTM",
     influence::lost},
    {"Tensor.size torch.empty_like torch.ones_like torch.zeros_like torch.randn_like", influence::lost},
    {"Tensor.expand_as Tensor.reshape_as Tensor.view_as", positional<Carried, Lost>},
};

} // namespace

Influence influenceOf(const Use& operand) {
  static const InfluenceTable table(rows);
  const Node& node = *operand.user();
  // An op that is not in the table, such as torch.sort, shows by integer results that it has made a choice.
  const auto isWhole = [](const Value& result) {
    return isInteger(result.type.dtype) || result.type.dtype == DType::Bool;
  };
  return !node.schema && llvm::any_of(node.results(), isWhole) ? Jumps : table.lookup(node.op(), operand);
}

} // namespace rulec::pnnx
