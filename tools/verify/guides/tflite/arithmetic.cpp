// Plausible arguments for the ops that compute.
#include "tools/verify/guides/tflite/proposals.h"

#include <fmt/format.h>

namespace rulec::guides::for_tflite {
namespace {

void broadcasting(Sketch& sketch) {
  std::optional<Shape> settled;
  for (size_t i = 0; i < sketch.operandCount() && !settled; ++i)
    settled = sketch.settledShape(i);
  const Shape shape = settled ? *settled : sketch.operand(sketch.chance(80) ? 0 : 1, sketch.shape(0, 5));
  const bool isPower = sketch.schema().name.str() == "POW";
  for (size_t i = 0; i < sketch.operandCount(); ++i) {
    const bool isPerChannel = !shape.empty() && sketch.chance(25);
    sketch.operand(i, isPerChannel ? Shape{shape.back()} : sketch.broadcastable(shape),
                   isPower && i == 1 ? ElementRange{-2, 4} : ElementRange());
  }
}

/// A batch, axes that are long enough for a window, and channels.
Shape image(Sketch& sketch, size_t position, size_t axes = 2) {
  Shape x{sketch.oneOf({1, 1, 2})};
  llvm::append_range(x, drawInts(sketch, axes, {1, 2, 3, 3, 4, 4, 5, 6}));
  x.push_back(sketch.oneOf({1, 2, 2, 3, 4}));
  return sketch.operand(position, x);
}

/// Proposes how a window moves, and gives a size for it. Most windows are square.
Ints window(Sketch& sketch, const Shape& x) {
  const bool isSquare = sketch.chance(50);
  const auto draw = [&](std::initializer_list<int64_t> options) {
    return isSquare ? Ints(3, sketch.oneOf(options)) : drawInts(sketch, 3, options);
  };
  const bool isValid = sketch.text("padding", sketch.oneOf({"SAME", "VALID", "VALID"})) == "VALID";
  const Ints strides = draw({1, 1, 1, 2, 2, 3});
  const Ints dilations = draw({1, 1, 2});
  Ints sizes = draw({1, 2, 3, 3});
  sizes.truncate(x.size() - 2);
  for (const auto [axis, size] : llvm::enumerate(sizes)) {
    const char letter = llvm::StringRef("dhw").take_back(sizes.size())[axis];
    requireInt(sketch, fmt::format("stride_{}", letter), strides[axis]);
    const int64_t dilation =
        proposeInt(sketch, fmt::format("dilation_{}_factor", letter), dilations[axis], 1);
    if (isValid)
      size = std::clamp<int64_t>((x[axis + 1] - 1) / std::max<int64_t>(dilation, 1) + 1, 1, size);
  }
  return sizes;
}

/// Most files have one, and some kernels need it.
void proposeBias(Sketch& sketch, size_t position, int64_t channels) {
  if (sketch.chance(70))
    sketch.decide("bias", true);
  sketch.operand(position, channels);
  sketch.decide("quantized_bias_type", false);
}

void convolution(Sketch& sketch) {
  const Shape x = image(sketch, 0);
  if (x.size() != 4)
    return;
  const Ints sizes = window(sketch, x);
  const int64_t groups = x[3] % 2 == 0 && sketch.chance(15) ? 2 : 1;
  const int64_t filters = sketch.chance(35) ? x[3] : groups * sketch.between(1, 3);
  const Shape w = sketch.operand(1, {filters, sizes[0], sizes[1], x[3] / groups});
  proposeBias(sketch, 2, w.empty() ? 1 : w.front());
}

void depthwiseConvolution(Sketch& sketch) {
  const Shape x = image(sketch, 0);
  if (x.size() != 4)
    return;
  const Ints sizes = window(sketch, x);
  const Shape w = sketch.operand(1, {1, sizes[0], sizes[1], x[3] * sketch.oneOf({1, 1, 2})});
  const int64_t channels = w.empty() ? 1 : w.back();
  if (sketch.chance(70))
    sketch.decide("depth_multiplier", true);
  sketch.ints("depth_multiplier", channels / std::max<int64_t>(x[3], 1));
  proposeBias(sketch, 2, channels);
}

void volumeConvolution(Sketch& sketch) {
  const Shape x = image(sketch, 0, 3);
  if (x.size() != 5)
    return;
  Shape w = window(sketch, x);
  w.append({x[4], sketch.between(1, 3)});
  sketch.operand(1, w);
  proposeBias(sketch, 2, w.back());
}

void transposedConvolution(Sketch& sketch) {
  Shape y = image(sketch, 2);
  if (y.size() != 4)
    return;
  const Ints sizes = window(sketch, {1, 8, 8, 1});
  const Shape w =
      sketch.operand(1, {sketch.chance(35) ? y[3] : sketch.between(1, 3), sizes[0], sizes[1], y[3]});
  if (w.size() != 4)
    return;
  for (const auto& [axis, name] : {std::pair(1, "stride_h"), std::pair(2, "stride_w")}) {
    const int64_t stride = requireInt(sketch, name, 1) % 8;
    const int64_t least = (y[axis] - 1) * stride + (sketch.settledText("padding") == "VALID" ? w[axis] : 1);
    y[axis] = least + (sketch.chance(60) ? stride - 1 : sketch.between(0, stride - 1));
  }
  y[3] = w[0];
  sketch.ints("output_shape", y);
  proposeBias(sketch, 3, w[0]);
}

void pool(Sketch& sketch) {
  const Shape x = image(sketch, 0);
  if (x.size() != 4)
    return;
  Ints sizes = window(sketch, x);
  if (sketch.chance(20))
    sizes = {x[1], x[2]};
  requireInt(sketch, "filter_height", sizes[0]);
  requireInt(sketch, "filter_width", sizes[1]);
}

void fullyConnected(Sketch& sketch) {
  Shape x = sketch.shape(sketch.chance(10) ? 1 : 2, 4);
  if (const std::optional<Shape> w = sketch.settledShape(1); w && !w->empty())
    x.back() = w->back();
  x = sketch.operand(0, x);
  if (x.empty())
    return;
  // Unless it keeps the axes, it takes any operand as rows of that length.
  const bool keepsAxes = proposeInt(sketch, "keep_num_dims", sketch.chance(70), 0) != 0;
  const int64_t depth = x.back() * (!keepsAxes && x.size() > 1 && sketch.chance(25) ? x.end()[-2] : 1);
  const Shape w = sketch.operand(1, {sketch.chance(30) ? depth : sketch.extent(), depth});
  sketch.operand(2, w.empty() ? 1 : w.front());
  for (const llvm::StringRef name : {"weights_format", "quantized_bias_type", "quant_spec"})
    sketch.decide(name, false);
}

void batchMatMul(Sketch& sketch) {
  const bool isCircle = sketch.schema().find(Name("adjoint_lhs")) != nullptr;
  const bool turnsA = proposeInt(sketch, isCircle ? "adjoint_lhs" : "adj_x", sketch.chance(70), 0) != 0;
  const bool turnsB = proposeInt(sketch, isCircle ? "adjoint_rhs" : "adj_y", sketch.chance(70), 0) != 0;
  Shape a = sketch.shape(2, 4);
  if (const std::optional<Shape> b = sketch.settledShape(1); b && b->size() > 1) {
    a = sketch.broadcastable(llvm::ArrayRef(*b).drop_back(2));
    a.append(2, sketch.extent());
    a.end()[turnsA ? -2 : -1] = b->end()[turnsB ? -1 : -2];
  }
  a = sketch.operand(0, a);
  if (a.size() < 2)
    return;
  Shape b = sketch.chance(50) ? sketch.broadcastable(llvm::ArrayRef(a).drop_back(2)) : Shape();
  b.append(2, a.end()[turnsA ? -2 : -1]);
  if (sketch.chance(65))
    b.end()[turnsB ? -2 : -1] = sketch.extent();
  sketch.operand(1, b);
}

void reduce(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, sketch.chance(95) ? 1 : 0));
  Ints axes = sketch.chance(20)                ? Ints{-1}
              : rank == 4 && sketch.chance(35) ? Ints{1, 2}
                                               : someOf(sketch, allAxes(rank), rank);
  // An axis may be named twice, or none at all.
  if (sketch.chance(8))
    axes.resize(sketch.oneOf<size_t>({0, axes.size() + 1}), axes.empty() ? 0 : axes.front());
  sketch.ints("axis", axes);
  sketch.ints("keep_dims", sketch.chance(70));
}

void requireIndexType(Sketch& sketch, llvm::StringRef name) {
  sketch.decide(name, true);
  sketch.text(name, sketch.oneOf({"INT32", "INT32", "INT64"}));
}

void alongAxis(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1);
  proposeAxis(sketch, std::ssize(x));
  sketch.ints("k", sketch.between(1, x.empty() ? 1 : x.back()));
  requireIndexType(sketch, "output_type");
}

void shapeOfOperand(Sketch& sketch) { requireIndexType(sketch, "out_type"); }

void cast(Sketch& sketch) {
  sketch.text("in_data_type", "FLOAT32");
  sketch.text("out_data_type", sketch.oneOf({"FLOAT32", "INT32", "INT64", "BOOL", "UINT8"}));
}

void softmax(Sketch& sketch) {
  firstOperand(sketch, 1, 4);
  sketch.floats("beta", sketch.oneOf({1.0, 1.0, 0.5, 2.0}));
}

void leakyRelu(Sketch& sketch) { sketch.floats("alpha", sketch.oneOf({0.1, 0.2, 0.5, 1.0, 1.5, -0.5})); }

void normalizeLocally(Sketch& sketch) {
  image(sketch, 0);
  sketch.ints("radius", sketch.between(0, 2));
  sketch.decide("bias", true);
  for (const llvm::StringRef name : {"bias", "alpha", "beta"})
    sketch.floats(name, sketch.oneOf({0.5, 0.75, 1.0, 2.0}));
}

/// Circle's INSTANCE_NORM and RMS_NORM.
void normalizeChannels(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 3, 4);
  for (const size_t position : {1, 2})
    sketch.operand(position, x.empty() ? 1 : x.back());
  sketch.decide("epsilon", true);
  sketch.floats("epsilon", sketch.oneOf({1e-5, 1e-3, 0.1, 0.5}));
}

void fakeQuantize(Sketch& sketch) {
  for (const auto& [name, sign] : {std::pair("min", -1), std::pair("max", 1)}) {
    sketch.decide(name, true);
    sketch.floats(name, sign * sketch.oneOf({1.0, 2.5, 6.0}));
  }
  requireInt(sketch, "num_bits", sketch.oneOf({4, 8, 8}));
}

} // namespace

llvm::ArrayRef<Proposal> arithmeticProposals() {
  static constexpr Proposal table[] = {
      {"ADD SUB MUL DIV POW MAXIMUM MINIMUM FLOOR_* SQUARED_DIFFERENCE ATAN2 PRELU EQUAL NOT_EQUAL LESS* "
       "GREATER* "
       "LOGICAL_AND LOGICAL_OR BITWISE_XOR RIGHT_SHIFT SELECT_V2",
       broadcasting},
      {"CONV_2D", convolution},
      {"DEPTHWISE_CONV_2D", depthwiseConvolution},
      {"CONV_3D", volumeConvolution},
      {"TRANSPOSE_CONV", transposedConvolution},
      {"AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D", pool},
      {"FULLY_CONNECTED", fullyConnected},
      {"BATCH_MATMUL", batchMatMul},
      {"MEAN SUM REDUCE_*", reduce},
      {"ARG_* CUMSUM TOPK_V2", alongAxis},
      {"SHAPE", shapeOfOperand},
      {"CAST", cast},
      {"SOFTMAX LOG_SOFTMAX L2_NORMALIZATION", softmax},
      {"LEAKY_RELU", leakyRelu},
      {"LOCAL_RESPONSE_NORMALIZATION", normalizeLocally},
      {"INSTANCE_NORM RMS_NORM", normalizeChannels},
      {"FAKE_QUANT", fakeQuantize},
  };
  return table;
}

} // namespace rulec::guides::for_tflite
