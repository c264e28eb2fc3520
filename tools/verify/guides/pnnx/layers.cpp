// Ops that have weights or windows, and the others that compute.
#include "runtime/support/error.h"
#include "tools/verify/guides/pnnx/proposals.h"

namespace rulec::pnnx {
namespace {

/// A module holds its weights, and a function takes them as operands.
void proposeWeights(Sketch& sketch, llvm::StringRef name, llvm::ArrayRef<int64_t> shape,
                    ElementRange range = {}) {
  const Parameter* parameter = sketch.schema().find(Name(name));
  if (parameter && parameter->storage == Storage::Operand)
    sketch.operand(parameter->position, shape, range);
  else
    sketch.weights(name, shape, range);
}

/// The flag by which a module says that it has some weights. Left out, it is at its default.
void stateFlag(Sketch& sketch, llvm::StringRef flag, bool isSet) {
  const Parameter* parameter = sketch.schema().find(Name(flag));
  if (parameter && parameter->fixedDefault != toWord(isSet))
    sketch.decide(flag, true);
  sketch.ints(flag, int64_t{isSet});
}

int64_t drawDivisor(Sketch& sketch, int64_t number) {
  const int64_t divisor = sketch.oneOf<int64_t>({1, 1, 2, 3, number});
  return divisor > 0 && number % divisor == 0 ? divisor : 1;
}

/// The 2 of `nn.Conv2d`. An op that has no such number takes any.
size_t spatialRank(Sketch& sketch) {
  const llvm::StringRef op = opOf(sketch);
  if (const size_t rank = op[op.size() - 2] - '0'; rank <= 3)
    return rank;
  const std::optional<Shape> settled = sketch.settledShape(0);
  return settled ? std::clamp<size_t>(settled->size(), 3, 5) - 2 : sketch.oneOf({1, 2, 2, 2, 3});
}

/// The channels and the `n` spatial sizes of the first operand, which now and then has no batch.
Shape proposeImage(Sketch& sketch, size_t n) {
  Shape x = drawInts(sketch, sketch.chance(88), {1, 2, 2});
  x.push_back(sketch.oneOf({1, 2, 2, 3, 4}));
  llvm::append_range(x, n == 3 ? drawInts(sketch, n, {2, 3, 4}) : drawInts(sketch, n, {1, 2, 3, 4, 4, 5, 6}));
  if (sketch.chance(25))
    std::fill(x.end() - n - 1, x.end(), x.back());
  x = sketch.operand(0, x);
  x.insert(x.begin(), n + 1, 1);
  return Shape(llvm::ArrayRef(x).take_back(n + 1));
}

Ints drawKernel(Sketch& sketch, const Shape& image) {
  Ints kernel = sketch.chance(50) ? Ints(image.size() - 1, sketch.between(1, 3))
                                  : drawInts(sketch, image.size() - 1, {1, 2, 3});
  for (auto [size, room] : llvm::zip_equal(kernel, llvm::drop_begin(image)))
    size = std::clamp<int64_t>(room, 1, size);
  return kernel;
}

void proposeSteps(Sketch& sketch, size_t n) {
  sketch.ints("stride", sketch.chance(40) ? Ints(n, 1) : drawInts(sketch, n, {1, 2, 2, 3}));
  sketch.ints("dilation", sketch.chance(70) ? Ints(n, 1) : drawInts(sketch, n, {1, 2}));
}

void proposeConvolution(Sketch& sketch) {
  const size_t n = spatialRank(sketch);
  const Shape image = proposeImage(sketch, n);
  const int64_t groups = std::max<int64_t>(proposeInt(sketch, "groups", drawDivisor(sketch, image[0]), 1), 1);
  const int64_t outputs = proposeInt(
      sketch, "out_channels", sketch.chance(35) ? image[0] : groups * sketch.between(1, 3), groups * 2);
  const Ints kernel = requireInts(sketch, "kernel_size", drawKernel(sketch, image));
  Shape weight = opOf(sketch).contains("ranspose") ? Shape{image[0], outputs / groups}
                                                   : Shape{outputs, image[0] / groups};
  llvm::append_range(weight, kernel);
  proposeWeights(sketch, "weight", weight);
  proposeWeights(sketch, "bias", outputs);
  sketch.ints("in_channels", image[0]);
  proposeSteps(sketch, n);
  sketch.ints("padding", sketch.chance(35) ? Ints(n, 0) : drawInts(sketch, n, {0, 1, 1, 1, 2}));
  sketch.ints("output_padding", drawInts(sketch, n, {0, 0, 0, 1}));
  sketch.text("padding_mode", oneText(sketch, "zeros zeros reflect replicate circular"));
}

void proposePool(Sketch& sketch) {
  const size_t n = opOf(sketch).contains("nfold") ? 2 : spatialRank(sketch);
  Ints padding = requireParameter(sketch, "kernel_size", drawKernel(sketch, proposeImage(sketch, n)));
  for (int64_t& size : padding)
    size = sketch.between(0, std::max<int64_t>(size, 0) / 2);
  sketch.ints("padding", padding);
  proposeSteps(sketch, n);
  sketch.floats("norm_type", sketch.oneOf({1.0, 2.0, 2.0}));
  if (n == 1 || sketch.chance(60))
    sketch.decide("divisor_override", false);
  sketch.ints("divisor_override", sketch.between(1, 4));
  stateFlag(sketch, "return_indices", sketch.resultCount() > 1);
}

void proposeAdaptivePool(Sketch& sketch) {
  const size_t n = spatialRank(sketch);
  proposeImage(sketch, n);
  requireParameter(sketch, "output_size",
                   sketch.chance(35) ? Ints(n, 1) : drawInts(sketch, n, {1, 2, 2, 3, 4}));
  stateFlag(sketch, "return_indices", sketch.resultCount() > 1);
}

void proposePad(Sketch& sketch) {
  const bool isFunction = opOf(sketch) == "F.pad";
  const size_t spatial = spatialRank(sketch);
  if (!isFunction || sketch.chance(70))
    proposeImage(sketch, spatial);
  const size_t rank = firstOperand(sketch, 1, 4).size();
  const llvm::StringRef mode =
      sketch.text("mode", oneText(sketch, "constant constant reflect replicate circular"));
  const bool isConstant = isFunction && (mode.empty() || mode == "constant");
  const size_t n = isConstant && sketch.chance(40) ? sketch.between(1, rank) : spatial;
  const Ints pads = sketch.chance(35) ? Ints(2 * n, 1) : drawInts(sketch, 2 * n, {0, 0, 0, 1, 1, 1, 2, -1});
  requireParameter(sketch, isFunction ? "pad" : "padding", pads);
  if (isFunction && !isConstant)
    sketch.decide("value", false);
}

void proposeInterpolation(Sketch& sketch) {
  const size_t n = opOf(sketch).contains("ilinear") ? 2 : spatialRank(sketch);
  sketch.operand(0, drawInts(sketch, n + 2, {1, 2, 2, 3, 4}));
  const bool hasFactors = sketch.gives("scale_factor") && (!sketch.gives("size") || sketch.chance(50));
  sketch.decide(hasFactors ? "size" : "scale_factor", false);
  if (hasFactors)
    sketch.floats("scale_factor", std::vector(n, sketch.oneOf({2.0, 2.0, 3.0, 1.0, 0.5, 1.5})));
  else
    requireParameter(sketch, "size", drawInts(sketch, n, {1, 2, 3, 4, 5, 6}));
  const llvm::StringRef smooth = n == 1 ? "linear" : n == 2 ? "bilinear bilinear bicubic" : "trilinear";
  const llvm::StringRef mode = sketch.text("mode", oneText(sketch, sketch.chance(40) ? "nearest" : smooth));
  if (mode.empty() || mode == "nearest")
    sketch.decide("align_corners", false);
  sketch.ints("recompute_scale_factor", int64_t{hasFactors && sketch.chance(50)});
}

void proposeGridSample(Sketch& sketch) {
  const Shape x = sketch.operand(0, drawInts(sketch, 4, {1, 2, 3}));
  sketch.operand(1, {x.empty() ? 1 : x[0], sketch.between(1, 3), sketch.between(1, 3), 2}, {-1.5, 1.5});
  sketch.text("mode", oneText(sketch, "bilinear nearest bicubic"));
  sketch.text("padding_mode", oneText(sketch, "zeros border reflection"));
}

void proposeAffineGrid(Sketch& sketch) {
  const Ints size = requireParameter(sketch, "size", drawInts(sketch, 4, {2, 3}));
  sketch.operand(0, {size.empty() ? 1 : size[0], 2, 3});
}

int64_t lastOf(const Shape& shape) { return shape.empty() ? 1 : shape.back(); }

void proposeLinear(Sketch& sketch) {
  const int64_t inputs = lastOf(firstOperand(sketch, 1, 4));
  const int64_t drawn = sketch.chance(40) ? inputs : sketch.extent();
  const int64_t outputs = proposeInt(sketch, "out_features", drawn, drawn);
  sketch.ints("in_features", inputs);
  proposeWeights(sketch, "weight", {outputs, inputs});
  proposeWeights(sketch, "bias", outputs);
}

void proposeEmbedding(Sketch& sketch) {
  const Shape table = drawInts(sketch, 2, {2, 3, 4});
  sketch.operand(0, sketch.shape(0, 3), {0, static_cast<double>(table[0] - 1)});
  proposeWeights(sketch, "weight", table);
  sketch.ints("num_embeddings", table[0]);
  sketch.ints("embedding_dim", table[1]);
}

void proposeMatrixProduct(Sketch& sketch) {
  const llvm::StringRef op = opOf(sketch);
  const size_t first = op.contains("add");
  const size_t rank = op.ends_with("bmm") ? 3 : op == "torch.matmul" ? sketch.oneOf({1, 2, 2, 3, 3, 4}) : 2;
  Shape left = sketch.shape(rank, rank);
  if (const std::optional<Shape> right = sketch.settledShape(first + 1); right && right->size() > 1) {
    left = *right;
    std::swap(left.back(), left.end()[-2]);
  }
  left = sketch.operand(first, left);
  Shape right(left.begin(), left.end() - std::min<size_t>(left.size(), 2));
  if (op == "torch.matmul" && sketch.chance(40))
    right.clear();
  right.push_back(lastOf(left));
  if (op != "torch.mv")
    right.push_back(sketch.chance(40) ? lastOf(left) : sketch.extent());
  right = sketch.operand(first + 1, op == "torch.matmul" && sketch.chance(8) ? Shape{lastOf(left)} : right);
  if (first == 1 && !left.empty()) {
    left.back() = lastOf(right);
    sketch.operand(0, sketch.broadcastable(left));
  }
}

void proposeEinsum(Sketch& sketch) {
  const bool isUnary = sketch.operandCount() == 1;
  const llvm::StringRef equation = sketch.text(
      "equation", oneText(sketch, isUnary ? "ij->ji ij->i bij->bji"
                                          : "ij,jk->ik ij,kj->ik bij,bjk->bik bij,bkj->bik ij,ij->ij"));
  const Ints sizes = drawInts(sketch, 26, {2, 2, 3});
  llvm::StringRef terms = equation.split("->").first;
  for (size_t position = 0; position < sketch.operandCount(); ++position, terms = terms.split(',').second) {
    Shape shape;
    for (const unsigned char letter : terms.split(',').first)
      shape.push_back(sizes[letter % sizes.size()]);
    sketch.operand(position, shape);
  }
}

/// Of a norm, whose flag goes with them.
void proposeAffine(Sketch& sketch, llvm::ArrayRef<int64_t> shape) {
  const bool isAffine = sketch.gives("weight");
  if (opOf(sketch).starts_with("nn."))
    sketch.decide("bias", isAffine && (opOf(sketch) != "nn.LayerNorm" || sketch.gives("bias")));
  proposeWeights(sketch, "weight", shape);
  proposeWeights(sketch, "bias", shape);
  stateFlag(sketch, "affine", isAffine);
  stateFlag(sketch, "elementwise_affine", isAffine);
}

void proposeChannelNorm(Sketch& sketch) {
  const size_t rank = opOf(sketch) == "nn.BatchNorm1d" ? sketch.between(2, 3) : spatialRank(sketch) + 2;
  const Shape x = sketch.operand(0, drawInts(sketch, rank, {1, 2, 2, 3, 4}));
  const int64_t channels = x.size() > 1 ? x[1] : 1;
  const bool isTracked = opOf(sketch) == "F.batch_norm" || sketch.gives("running_mean");
  for (const llvm::StringRef name : {"running_mean", "running_var"})
    sketch.decide(name, isTracked);
  proposeWeights(sketch, "running_mean", channels);
  proposeWeights(sketch, "running_var", channels, positive);
  stateFlag(sketch, "track_running_stats", isTracked);
  proposeAffine(sketch, channels);
  sketch.ints("num_features", channels);
  sketch.ints("num_channels", channels);
  sketch.ints("num_groups", drawDivisor(sketch, channels));
}

void proposeLayerNorm(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const size_t count = sketch.chance(65) ? 1 : sketch.between(1, std::ssize(x));
  proposeAffine(sketch, requireParameter(sketch, "normalized_shape", llvm::ArrayRef(x).take_back(count)));
}

void proposePRelu(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const int64_t count = x.size() > 1 && sketch.chance(70) ? x[1] : 1;
  proposeWeights(sketch, "weight",
                 proposeInt(sketch, "num_parameters", count, opOf(sketch) == "F.prelu" ? count : 1));
}

void proposeAttention(Sketch& sketch) {
  Shape shape = firstOperand(sketch, 2, 4);
  if (shape.size() < 2)
    return;
  const int64_t queries = shape.end()[-2];
  shape.end()[-2] = sketch.chance(50) ? queries : sketch.between(2, 4);
  shape = sketch.operand(1, shape);
  sketch.operand(2, shape);
  if (shape.size() >= 2)
    sketch.operand(3, {queries, shape.end()[-2]});
  if (sketch.gives("attn_mask"))
    sketch.decide("is_causal", false);
  sketch.floats("dropout_p", 0.0);
}

void proposeMultiheadAttention(Sketch& sketch) {
  const Shape x = sketch.operand(0, {sketch.between(2, 3), sketch.between(2, 3), sketch.oneOf({2, 4, 4, 6})});
  const int64_t size = lastOf(x);
  sketch.operand(1, x);
  sketch.operand(2, x);
  sketch.ints("embed_dim", size);
  sketch.ints("num_heads", drawDivisor(sketch, size));
  const bool isBatchFirst = proposeInt(sketch, "batch_first", sketch.between(0, 1), 0) != 0;
  if (x.size() == 3) {
    sketch.operand(3, {x[isBatchFirst], x[isBatchFirst]});
    sketch.operand(4, {x[!isBatchFirst], x[isBatchFirst]});
  }
  const bool hasBias = proposeInt(sketch, "bias", sketch.between(0, 1), 1) != 0;
  sketch.decide("in_proj_weight", true);
  sketch.decide("in_proj_bias", hasBias);
  sketch.decide("out_proj.bias", hasBias);
  sketch.weights("in_proj_weight", {3 * size, size});
  sketch.weights("in_proj_bias", 3 * size);
  sketch.weights("out_proj.weight", {size, size});
  sketch.weights("out_proj.bias", size);
  sketch.ints("add_zero_attn", sketch.between(0, 1));
  sketch.leaveOutOthers();
}

void proposeRecurrence(Sketch& sketch) {
  const Shape x = sketch.operand(0, drawInts(sketch, 3, {1, 2, 3}));
  const auto flag = [&](llvm::StringRef name, int64_t otherwise) {
    return proposeInt(sketch, name, sketch.between(0, 1), otherwise) != 0;
  };
  const int64_t size = std::clamp<int64_t>(proposeInt(sketch, "hidden_size", sketch.between(1, 3), 1), 1, 64);
  const int64_t layers = std::clamp<int64_t>(proposeInt(sketch, "num_layers", sketch.between(1, 2), 1), 1, 4);
  const int64_t directions = flag("bidirectional", 0) ? 2 : 1;
  const int64_t rows = size * (opOf(sketch) == "nn.LSTM" ? 4 : opOf(sketch) == "nn.GRU" ? 3 : 1);
  const bool hasBias = flag("bias", 1);
  sketch.ints("input_size", lastOf(x));
  sketch.decide("c", opOf(sketch) == "nn.LSTM" && sketch.gives("h"));
  const int64_t samples = x.size() == 3 ? x[flag("batch_first", 0) ? 0 : 1] : 1;
  for (const size_t position : {1, 2})
    sketch.operand(position, {layers * directions, samples, size});
  for (int64_t i = 0; i < layers * directions; ++i) {
    const auto give = [&](llvm::StringRef kind, const Shape& shape, bool isGiven) {
      const std::string name =
          fmt::format("{}_l{}{}", kind, i / directions, i % directions == 1 ? "_reverse" : "");
      sketch.decide(name, isGiven);
      sketch.weights(name, shape, {-1, 1});
    };
    give("weight_ih", {rows, i < directions ? lastOf(x) : size * directions}, true);
    give("weight_hh", {rows, size}, true);
    give("bias_ih", {rows}, hasBias);
    give("bias_hh", {rows}, hasBias);
  }
  if (opOf(sketch) == "nn.RNN")
    sketch.text("nonlinearity", oneText(sketch, "tanh relu"));
  sketch.leaveOutOthers();
}

void proposeBounds(Sketch& sketch) {
  const double low = static_cast<double>(sketch.between(-4, 2)) / 2;
  const double high = low + static_cast<double>(sketch.between(1, 6)) / 2;
  sketch.floats("min_val", low);
  sketch.floats("lower", low);
  sketch.floats("max_val", high);
  sketch.floats("upper", high);
}

void proposeDropout(Sketch& sketch) {
  sketch.floats("p", sketch.oneOf({0.0, 0.25, 0.5, 1.0}));
  requireInt(sketch, "training", int64_t{sketch.chance(20)});
}

void proposeElementwise(Sketch& sketch) {
  const std::optional<Shape> model = firstSettledShape(sketch);
  const Shape shape = model ? *model : firstOperand(sketch, 0, 4);
  for (size_t position = 0; position < sketch.operandCount(); ++position)
    sketch.operand(position, sketch.broadcastable(shape));
}

void proposeReduction(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1, 4));
  if (sketch.gives("other") && sketch.resultCount() == 1) {
    proposeElementwise(sketch);
    sketch.leaveOutOthers();
    return;
  }
  sketch.decide("other", false);
  if (sketch.resultCount() > 1)
    sketch.decide("dim", true);
  if (isList(sketch.schema().find(Name("dim"))->kind))
    sketch.ints("dim", someOf(sketch, allAxes(rank), rank));
  else
    proposeAxis(sketch, rank, 0, "dim");
  sketch.floats("p", sketch.oneOf({1.0, 2.0, 2.0, 3.0}));
  if (sketch.gives("unbiased"))
    sketch.decide("correction", false);
  sketch.floats("correction", sketch.oneOf({0.0, 1.0}));
  if (isListed(sketch.schema().name, "torch.amax torch.amin torch.arg* torch.logsumexp") || sketch.chance(60))
    sketch.decide("dtype", false);
}

void proposeTopK(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const int64_t axis = proposeAxis(sketch, std::ssize(x), -1, "dim");
  requireParameter(sketch, "k", sketch.between(1, x.empty() ? 1 : x[axis]));
}

} // namespace

llvm::ArrayRef<Proposal> layerProposals() {
  static constexpr Proposal table[] = {
      {"nn.Conv* F.conv*", proposeConvolution},
      {"nn.AvgPool* nn.MaxPool* nn.LPPool* F.avg_pool* F.max_pool* F.lp_pool* nn.Unfold F.unfold",
       proposePool},
      {"nn.Adaptive* F.adaptive*", proposeAdaptivePool},
      {"F.pad nn.ConstantPad* nn.ZeroPad* nn.ReflectionPad* nn.ReplicationPad*", proposePad},
      {"nn.Upsampl* F.upsample* F.interpolate", proposeInterpolation},
      {"F.grid_sample", proposeGridSample},
      {"F.affine_grid", proposeAffineGrid},
      {"nn.Linear F.linear", proposeLinear},
      {"nn.Embedding F.embedding", proposeEmbedding},
      {"torch.matmul torch.mm torch.bmm torch.mv torch.addmm torch.baddbmm", proposeMatrixProduct},
      {"torch.einsum", proposeEinsum},
      {"nn.BatchNorm* nn.InstanceNorm* nn.GroupNorm F.batch_norm F.instance_norm F.group_norm",
       proposeChannelNorm},
      {"nn.LayerNorm nn.RMSNorm F.layer_norm F.rms_norm", proposeLayerNorm},
      {"nn.PReLU F.prelu", proposePRelu},
      {"F.scaled_dot_product_attention", proposeAttention},
      {"nn.MultiheadAttention", proposeMultiheadAttention},
      {"nn.RNN nn.GRU nn.LSTM", proposeRecurrence},
      {"nn.Hardtanh F.hardtanh nn.RReLU F.rrelu", proposeBounds},
      {"F.dropout* F.alpha_dropout F.feature_alpha_dropout", proposeDropout},
      {"torch.add torch.sub torch.mul torch.div torch.pow torch.floor_divide torch.fmod torch.remainder "
       "torch.atan2 "
       "torch.maximum torch.minimum torch.logaddexp torch.eq torch.ne torch.lt torch.le torch.gt torch.ge "
       "torch.bitwise* torch.logical* torch.clamp torch.where torch.masked_select F.pairwise_distance",
       proposeElementwise},
      {"torch.sum torch.mean torch.prod torch.amax torch.amin torch.max torch.min torch.arg* torch.logsumexp "
       "torch.std torch.var torch.norm torch.cum* F.normalize nn.Softmax nn.Softmin nn.LogSoftmax F.softmax "
       "F.softmin "
       "F.log_softmax nn.GLU F.glu Tensor.size",
       proposeReduction},
      {"torch.topk", proposeTopK},
  };
  return table;
}

} // namespace rulec::pnnx
