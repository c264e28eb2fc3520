// Plausible arguments for the ops that compute.
#include "tools/verify/guides/onnx/proposals.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::onnx_format {
namespace {

using namespace guides;

/// Large ones too, so that it shows if a rule loses it.
void proposeEpsilon(Sketch& sketch) { sketch.floats("epsilon", sketch.oneOf({1e-5, 1e-3, 0.1, 0.5})); }

/// A batch, channels, and one to three axes that are long enough for a window.
Shape image(Sketch& sketch, int64_t channels) {
  const std::optional<Shape> weights = sketch.settledShape(1);
  Shape x{sketch.extent(), channels};
  llvm::append_range(
      x,
      drawInts(sketch, weights && weights->size() > 2 ? weights->size() - 2 : sketch.oneOf({1, 2, 2, 2, 3}),
               {1, 2, 3, 3, 4, 4, 5, 6}));
  return sketch.operand(0, x);
}

/// Proposes how a window moves, and gives a size for it.
Ints window(Sketch& sketch, const Shape& x) {
  const size_t axes = x.size() - 2;
  Ints kernel;
  for (const int64_t extent : llvm::drop_begin(x, 2))
    kernel.push_back(sketch.between(1, std::min<int64_t>(extent, 3)));
  const llvm::StringRef mode =
      sketch.text("auto_pad", sketch.oneOf({"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
  if (!mode.empty() && mode != "NOTSET")
    sketch.decide("pads", false);
  if (mode.starts_with("SAME"))
    sketch.decide("dilations", false);
  Ints pads;
  for (size_t i = 0; i < 2 * axes; ++i)
    pads.push_back(sketch.between(0, kernel[i % axes] - 1));
  sketch.ints("pads", pads);
  sketch.ints("strides", drawInts(sketch, axes, {1, 1, 2, 2, 3}));
  sketch.ints("dilations", drawInts(sketch, axes, {1, 1, 1, 2}));
  return kernel;
}

void convolution(Sketch& sketch) {
  const llvm::StringRef op = sketch.schema().name.str();
  const Shape x = image(sketch, sketch.oneOf({1, 2, 2, 3, 4, 4, 6}));
  if (x.size() < 3)
    return;
  int64_t group = sketch.oneOf<int64_t>({1, 2, 2, 3, x[1]});
  group = std::max<int64_t>(1, proposeInt(sketch, "group", group > 0 && x[1] % group == 0 ? group : 1, 1));
  const int64_t filters = sketch.chance(30) ? x[1] / group : sketch.between(1, 3);
  const bool isTransposed = op == "ConvTranspose";
  Shape w = isTransposed ? Shape{x[1], filters} : Shape{filters * group, x[1] / group};
  llvm::append_range(w, window(sketch, x));

  const bool isQuantized = op == "QLinearConv";
  w = sketch.operand(isQuantized ? 3 : 1, w);
  if (w.size() < 3)
    return;
  sketch.ints("kernel_shape", llvm::ArrayRef(w).drop_front(2));
  sketch.decide("output_shape", false);
  sketch.ints("output_padding", drawInts(sketch, w.size() - 2, {0, 0, 1}));
  if (op != "ConvInteger")
    sketch.operand(isQuantized ? 8 : 2, isTransposed ? w[1] * group : w[0]);
  for (size_t position = 1; position < sketch.operandCount(); ++position)
    sketch.operand(position, {}, positive);
}

void pool(Sketch& sketch) {
  const Shape x = image(sketch, sketch.extent());
  if (x.size() < 3)
    return;
  sketch.ints("kernel_shape", window(sketch, x));
  sketch.ints("p", sketch.between(1, 2));
}

void normalizeChannels(Sketch& sketch) {
  const llvm::StringRef op = sketch.schema().name.str();
  const Shape x = firstOperand(sketch, op == "BatchNormalization" ? 2 : 3);
  const int64_t channels = x.size() > 1 ? x[1] : 1;
  for (const size_t position : {1, 2, 3})
    sketch.operand(position, channels);
  sketch.operand(4, channels, positive);
  proposeEpsilon(sketch);
  sketch.ints("training_mode", sketch.resultCount() > 1);
  sketch.ints("num_groups", channels % 2 == 0 ? 2 : 1);
  sketch.decide("stash_type", false);
}

void normalizeLastAxes(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const auto tail = llvm::ArrayRef(x).drop_front(proposeAxis(sketch, std::ssize(x), -1));
  sketch.operand(1, tail);
  sketch.operand(2, tail);
  proposeEpsilon(sketch);
  sketch.decide("stash_type", false);
}

void matMul(Sketch& sketch) {
  Shape a = sketch.shape(sketch.chance(10) ? 1 : 2, 4);
  if (const std::optional<Shape> b = sketch.settledShape(1); b && !b->empty())
    a.back() = (*b)[b->size() > 1 ? b->size() - 2 : 0];
  a = sketch.operand(0, a);
  if (a.empty())
    return;
  Shape b =
      a.size() > 2 && sketch.chance(40) ? sketch.broadcastable(llvm::ArrayRef(a).drop_back(2)) : Shape();
  b.push_back(a.back());
  if (b.size() > 1 || sketch.chance(90))
    b.push_back(sketch.chance(30) ? a.back() : sketch.extent());
  sketch.operand(1, b);
  sketch.operand(2, {});
  sketch.operand(3, {});
}

void gemm(Sketch& sketch) {
  const bool transposesA = proposeInt(sketch, "transA", sketch.between(0, 1), 0) != 0;
  const bool transposesB = proposeInt(sketch, "transB", sketch.between(0, 1), 0) != 0;
  Shape a = sketch.shape(2, 2);
  if (const std::optional<Shape> b = sketch.settledShape(1); b && b->size() == 2)
    a[!transposesA] = (*b)[transposesB];
  a = sketch.operand(0, a);
  if (a.size() != 2)
    return;
  Shape b(2, a[!transposesA]);
  if (sketch.chance(70))
    b[!transposesB] = sketch.extent();
  b = sketch.operand(1, b);
  if (b.size() == 2)
    sketch.operand(2, sketch.broadcastable({a[transposesA], b[!transposesB]}));
  sketch.floats("alpha", sketch.oneOf({1.0, 0.5, 2.0, -1.5}));
  sketch.floats("beta", sketch.oneOf({1.0, 0.5, 2.0, 0.0}));
}

void einsum(Sketch& sketch) {
  const llvm::StringRef equation = sketch.text(
      "equation", sketch.operandCount() == 1
                      ? sketch.oneOf({"ij->ji", "ijk->kij", "ij->i", "ii->i", "ij->ij"})
                      : sketch.oneOf({"ij,jk->ik", "ij,kj->ik", "ij,jk->ki", "ji,jk->ik", "ij,jk",
                                      "ij,ij->ij", "bij,bjk->bik", "bij,bkj->bik", "bij,jk->bik",
                                      "bhid,bhjd->bhij", "bhij,bhjd->bhid", "i,j->ij", "ij,j->i"}));
  const Ints extents = drawInts(sketch, 26, {1, 2, 2, 3, 3, 4});
  size_t position = 0;
  for (const llvm::StringRef term : llvm::split(equation.split('-').first, ',')) {
    Shape shape;
    for (const char letter : llvm::make_filter_range(term, llvm::isAlpha))
      shape.push_back(extents[llvm::toLower(letter) - 'a']);
    sketch.operand(position++, shape);
  }
}

void recurrent(Sketch& sketch) {
  Shape state = sketch.settledShape(5).value_or(Shape());
  if (state.size() != 3)
    state = {sketch.between(1, 2), sketch.between(1, 3), sketch.between(1, 3)};
  const int64_t directions = state[0];
  const int64_t hidden = state[2];
  const int64_t rows = gateCount(sketch.schema().name.str()) * hidden;
  for (const llvm::StringRef name :
       {"activations", "activation_alpha", "activation_beta", "layout", "input_forget"})
    sketch.decide(name, false);
  sketch.decide("direction", true);
  sketch.text("direction", directions == 2 ? "bidirectional" : sketch.oneOf({"forward", "reverse"}));
  sketch.decide("hidden_size", true);
  sketch.ints("hidden_size", hidden);
  sketch.floats("clip", sketch.oneOf({0.5, 3.0}));
  const Shape x = sketch.operand(0, {sketch.between(1, 4), state[1], sketch.between(1, 3)});
  if (x.size() != 3)
    return;
  sketch.operand(1, {directions, rows, x[2]});
  sketch.operand(2, {directions, rows, hidden});
  sketch.operand(3, {directions, 2 * rows});
  sketch.operand(4, x[1], {1, static_cast<double>(x[0])});
  sketch.operand(5, state);
  sketch.operand(6, state);
  sketch.operand(7, {directions, 3 * hidden});
}

void reduce(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, sketch.chance(95) ? 1 : 0));
  sketch.ints("axes", sketch.chance(25)  ? Ints{-1}
                      : sketch.chance(8) ? Ints()
                                         : someOf(sketch, allAxes(rank), rank));
  sketch.ints("keepdims", sketch.between(0, 1));
  sketch.ints("noop_with_empty_axes", sketch.between(0, 1));
}

void alongAxis(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1);
  const int64_t axis = proposeAxis(sketch, std::ssize(x), -1);
  if (!x.empty())
    sketch.ints("k", sketch.between(1, x[axis]));
  sketch.ints("p", sketch.between(1, 2));
}

void quantize(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const int64_t axis = proposeAxis(sketch, std::ssize(x), 1);
  sketch.operand(2, sketch.operand(1, x.empty() || sketch.chance(70) ? Shape() : Shape{x[axis]}, positive));
  for (const llvm::StringRef name : {"block_size", "output_dtype", "precision"})
    sketch.decide(name, false);
}

void dropout(Sketch& sketch) { sketch.floats("ratio", sketch.oneOf({0.0, 0.25, 0.5})); }
void gelu(Sketch& sketch) { sketch.text("approximate", sketch.oneOf({"none", "tanh"})); }
void bitShift(Sketch& sketch) { sketch.text("direction", sketch.oneOf({"LEFT", "RIGHT"})); }
void triangle(Sketch& sketch) { firstOperand(sketch, 2, 4); }
void globalPool(Sketch& sketch) { firstOperand(sketch, 3); }

void power(Sketch& sketch) {
  if (const Shape x = firstOperand(sketch); sketch.chance(50))
    sketch.operand(1, sketch.broadcastable(x), {-2, 4});
}

} // namespace

llvm::ArrayRef<guides::Proposal> arithmeticProposals() {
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
