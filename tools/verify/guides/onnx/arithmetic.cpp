// Plausible arguments for the ops that compute.
#include "tools/verify/guides/onnx/proposals.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::onnx_format {
namespace {

constexpr ElementRange positive{.low = 0.01};

int64_t proposeInt(Draft& draft, llvm::StringRef name, int64_t proposal, int64_t fallback) {
  const std::optional<Ints> given = draft.ints(name, proposal);
  return given && !given->empty() ? given->front() : fallback;
}

/// Large ones too, so that it shows if a rule loses it.
void proposeEpsilon(Draft& draft) { draft.floats("epsilon", draft.oneOf({1e-5, 1e-3, 0.1, 0.5})); }

Ints drawInts(Draft& draft, size_t count, std::initializer_list<int64_t> options) {
  Ints drawn(count);
  for (int64_t& each : drawn)
    each = draft.oneOf(options);
  return drawn;
}

/// A batch, channels, and one to three axes that are long enough for a window.
Shape image(Draft& draft, int64_t channels) {
  const std::optional<Shape> weights = draft.settledShape(1);
  Shape x{draft.extent(), channels};
  llvm::append_range(
      x, drawInts(draft, weights && weights->size() > 2 ? weights->size() - 2 : draft.oneOf({1, 2, 2, 2, 3}),
                  {1, 2, 3, 3, 4, 4, 5, 6}));
  return draft.operand(0, x);
}

/// Proposes how a window moves, and gives a size for it.
Ints window(Draft& draft, const Shape& x) {
  const size_t axes = x.size() - 2;
  Ints kernel;
  for (const int64_t extent : llvm::drop_begin(x, 2))
    kernel.push_back(draft.between(1, std::min<int64_t>(extent, 3)));
  const llvm::StringRef mode =
      draft.text("auto_pad", draft.oneOf({"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
  if (!mode.empty() && mode != "NOTSET")
    draft.decide("pads", false);
  if (mode.starts_with("SAME"))
    draft.decide("dilations", false);
  Ints pads;
  for (size_t i = 0; i < 2 * axes; ++i)
    pads.push_back(draft.between(0, kernel[i % axes] - 1));
  draft.ints("pads", pads);
  draft.ints("strides", drawInts(draft, axes, {1, 1, 2, 2, 3}));
  draft.ints("dilations", drawInts(draft, axes, {1, 1, 1, 2}));
  return kernel;
}

void convolution(Draft& draft) {
  const llvm::StringRef op = draft.schema().name.str();
  const Shape x = image(draft, draft.oneOf({1, 2, 2, 3, 4, 4, 6}));
  if (x.size() < 3)
    return;
  int64_t group = draft.oneOf<int64_t>({1, 2, 2, 3, x[1]});
  group = std::max<int64_t>(1, proposeInt(draft, "group", group > 0 && x[1] % group == 0 ? group : 1, 1));
  const int64_t filters = draft.chance(30) ? x[1] / group : draft.between(1, 3);
  const bool isTransposed = op == "ConvTranspose";
  Shape w = isTransposed ? Shape{x[1], filters} : Shape{filters * group, x[1] / group};
  llvm::append_range(w, window(draft, x));

  const bool isQuantized = op == "QLinearConv";
  w = draft.operand(isQuantized ? 3 : 1, w);
  if (w.size() < 3)
    return;
  draft.ints("kernel_shape", llvm::ArrayRef(w).drop_front(2));
  draft.decide("output_shape", false);
  draft.ints("output_padding", drawInts(draft, w.size() - 2, {0, 0, 1}));
  if (op != "ConvInteger")
    draft.operand(isQuantized ? 8 : 2, isTransposed ? w[1] * group : w[0]);
  for (size_t position = 1; position < draft.operandCount(); ++position)
    draft.operand(position, {}, positive);
}

void pool(Draft& draft) {
  const Shape x = image(draft, draft.extent());
  if (x.size() < 3)
    return;
  draft.ints("kernel_shape", window(draft, x));
  draft.ints("p", draft.between(1, 2));
}

void normalizeChannels(Draft& draft) {
  const llvm::StringRef op = draft.schema().name.str();
  const Shape x = firstOperand(draft, op == "BatchNormalization" ? 2 : 3);
  const int64_t channels = x.size() > 1 ? x[1] : 1;
  for (const size_t position : {1, 2, 3})
    draft.operand(position, channels);
  draft.operand(4, channels, positive);
  proposeEpsilon(draft);
  draft.ints("training_mode", draft.resultCount() > 1);
  draft.ints("num_groups", channels % 2 == 0 ? 2 : 1);
  draft.decide("stash_type", false);
}

void normalizeLastAxes(Draft& draft) {
  const Shape x = firstOperand(draft, 1, 4);
  const auto tail = llvm::ArrayRef(x).drop_front(proposeAxis(draft, std::ssize(x), -1));
  draft.operand(1, tail);
  draft.operand(2, tail);
  proposeEpsilon(draft);
  draft.decide("stash_type", false);
}

void matMul(Draft& draft) {
  Shape a = draft.shape(draft.chance(10) ? 1 : 2, 4);
  if (const std::optional<Shape> b = draft.settledShape(1); b && !b->empty())
    a.back() = (*b)[b->size() > 1 ? b->size() - 2 : 0];
  a = draft.operand(0, a);
  if (a.empty())
    return;
  Shape b = a.size() > 2 && draft.chance(40) ? draft.broadcastable(llvm::ArrayRef(a).drop_back(2)) : Shape();
  b.push_back(a.back());
  if (b.size() > 1 || draft.chance(90))
    b.push_back(draft.chance(30) ? a.back() : draft.extent());
  draft.operand(1, b);
  draft.operand(2, {});
  draft.operand(3, {});
}

void gemm(Draft& draft) {
  const bool transposesA = proposeInt(draft, "transA", draft.between(0, 1), 0) != 0;
  const bool transposesB = proposeInt(draft, "transB", draft.between(0, 1), 0) != 0;
  Shape a = draft.shape(2, 2);
  if (const std::optional<Shape> b = draft.settledShape(1); b && b->size() == 2)
    a[!transposesA] = (*b)[transposesB];
  a = draft.operand(0, a);
  if (a.size() != 2)
    return;
  Shape b(2, a[!transposesA]);
  if (draft.chance(70))
    b[!transposesB] = draft.extent();
  b = draft.operand(1, b);
  if (b.size() == 2)
    draft.operand(2, draft.broadcastable({a[transposesA], b[!transposesB]}));
  draft.floats("alpha", draft.oneOf({1.0, 0.5, 2.0, -1.5}));
  draft.floats("beta", draft.oneOf({1.0, 0.5, 2.0, 0.0}));
}

void einsum(Draft& draft) {
  const llvm::StringRef equation =
      draft.text("equation", draft.operandCount() == 1
                                 ? draft.oneOf({"ij->ji", "ijk->kij", "ij->i", "ii->i", "ij->ij"})
                                 : draft.oneOf({"ij,jk->ik", "ij,kj->ik", "ij,jk->ki", "ji,jk->ik", "ij,jk",
                                                "ij,ij->ij", "bij,bjk->bik", "bij,bkj->bik", "bij,jk->bik",
                                                "bhid,bhjd->bhij", "bhij,bhjd->bhid", "i,j->ij", "ij,j->i"}));
  const Ints extents = drawInts(draft, 26, {1, 2, 2, 3, 3, 4});
  size_t position = 0;
  for (const llvm::StringRef term : llvm::split(equation.split('-').first, ',')) {
    Shape shape;
    for (const char letter : llvm::make_filter_range(term, llvm::isAlpha))
      shape.push_back(extents[llvm::toLower(letter) - 'a']);
    draft.operand(position++, shape);
  }
}

void recurrent(Draft& draft) {
  Shape state = draft.settledShape(5).value_or(Shape());
  if (state.size() != 3)
    state = {draft.between(1, 2), draft.between(1, 3), draft.between(1, 3)};
  const int64_t directions = state[0];
  const int64_t hidden = state[2];
  const int64_t rows = gateCount(draft.schema().name.str()) * hidden;
  for (const llvm::StringRef name :
       {"activations", "activation_alpha", "activation_beta", "layout", "input_forget"})
    draft.decide(name, false);
  draft.decide("direction", true);
  draft.text("direction", directions == 2 ? "bidirectional" : draft.oneOf({"forward", "reverse"}));
  draft.decide("hidden_size", true);
  draft.ints("hidden_size", hidden);
  draft.floats("clip", draft.oneOf({0.5, 3.0}));
  const Shape x = draft.operand(0, {draft.between(1, 4), state[1], draft.between(1, 3)});
  if (x.size() != 3)
    return;
  draft.operand(1, {directions, rows, x[2]});
  draft.operand(2, {directions, rows, hidden});
  draft.operand(3, {directions, 2 * rows});
  draft.operand(4, x[1], {1, static_cast<double>(x[0])});
  draft.operand(5, state);
  draft.operand(6, state);
  draft.operand(7, {directions, 3 * hidden});
}

void reduce(Draft& draft) {
  const int64_t rank = std::ssize(firstOperand(draft, draft.chance(95) ? 1 : 0));
  draft.ints("axes", draft.chance(25)  ? Ints{-1}
                     : draft.chance(8) ? Ints()
                                       : someOf(draft, allAxes(rank), rank));
  draft.ints("keepdims", draft.between(0, 1));
  draft.ints("noop_with_empty_axes", draft.between(0, 1));
}

void alongAxis(Draft& draft) {
  const Shape x = firstOperand(draft, 1);
  const int64_t axis = proposeAxis(draft, std::ssize(x), -1);
  if (!x.empty())
    draft.ints("k", draft.between(1, x[axis]));
  draft.ints("p", draft.between(1, 2));
}

void quantize(Draft& draft) {
  const Shape x = firstOperand(draft, 1, 4);
  const int64_t axis = proposeAxis(draft, std::ssize(x), 1);
  draft.operand(2, draft.operand(1, x.empty() || draft.chance(70) ? Shape() : Shape{x[axis]}, positive));
  for (const llvm::StringRef name : {"block_size", "output_dtype", "precision"})
    draft.decide(name, false);
}

void dropout(Draft& draft) { draft.floats("ratio", draft.oneOf({0.0, 0.25, 0.5})); }
void gelu(Draft& draft) { draft.text("approximate", draft.oneOf({"none", "tanh"})); }
void bitShift(Draft& draft) { draft.text("direction", draft.oneOf({"LEFT", "RIGHT"})); }
void triangle(Draft& draft) { firstOperand(draft, 2, 4); }
void globalPool(Draft& draft) { firstOperand(draft, 3); }

void power(Draft& draft) {
  if (const Shape x = firstOperand(draft); draft.chance(50))
    draft.operand(1, draft.broadcastable(x), {-2, 4});
}

} // namespace

llvm::ArrayRef<Proposal> arithmeticProposals() {
  static constexpr Proposal table[] = {
      {"Conv ConvTranspose ConvInteger QLinearConv", convolution},
      {"MaxPool AveragePool LpPool", pool},
      {"Global*", globalPool},
      {"BatchNormalization InstanceNormalization GroupNormalization", normalizeChannels},
      {"LayerNormalization RMSNormalization", normalizeLastAxes},
      {"MatMul MatMulInteger", matMul},
      {"Gemm", gemm},
      {"Einsum", einsum},
      {"RNN GRU LSTM", recurrent},
      {"Reduce*", reduce},
      {"Softmax LogSoftmax Hardmax ArgMax ArgMin CumSum TopK LpNormalization", alongAxis},
      {"QuantizeLinear DequantizeLinear", quantize},
      {"Dropout", dropout},
      {"Gelu", gelu},
      {"BitShift", bitShift},
      {"Trilu", triangle},
      {"Pow", power},
  };
  return table;
}

} // namespace rulec::onnx_format
