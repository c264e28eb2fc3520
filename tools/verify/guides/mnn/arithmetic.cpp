// Plausible arguments for the ops that compute.
#include "tools/verify/guides/mnn/proposals.h"

#include <llvm/ADT/Twine.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace rulec::guides::for_mnn {
namespace {

void requireWeights(Sketch& sketch, llvm::StringRef name, int64_t count) {
  sketch.decide(name, true);
  sketch.weights(name, count);
}

void requireIntegers(Sketch& sketch, llvm::StringRef name, DType dtype, int64_t count) {
  sketch.decide(name, true);
  sketch.tensors(name, integerVector(dtype, drawInts(sketch, count, {-3, -1, 0, 1, 2})));
}

/// The sizes of an image may be those of any tensor, so the bounds keep products small.
int64_t bounded(int64_t number) { return std::clamp<int64_t>(number, 1, 64); }

void activation(Sketch& sketch) {
  firstOf(sketch, 1, 0);
  sketch.floats("slope", sketch.oneOf({0.0, 0.0, 0.1, 0.25, 1.0, 2.0, -0.5}));
  sketch.floats("minValue", sketch.oneOf({0.0, 0.0, -1.0, 0.5, -3.0}));
  sketch.floats("maxValue", sketch.oneOf({6.0, 6.0, 1.0, 3.0}));
  sketch.floats("alpha", sketch.oneOf({1.0, 0.5, 0.0, 2.0}));
  sketch.floats("scale", sketch.oneOf({1.0, 1.5}));
  sketch.decide("tableInt8", false);
  sketch.text("opType",
              sketch.oneOf({"ABS", "NEG", "SQUARE", "SQRT", "RSQRT", "EXP", "LOG", "RECIPROCAL", "FLOOR",
                            "ROUND", "SIGN", "SIN", "COS", "SIGMOID", "TANH", "HARDSWISH", "GELU", "SILU"}));
}

void binary(Sketch& sketch) {
  sketch.countOperands(2);
  const Shape model = sketch.settledShape(0).value_or(sketch.settledShape(1).value_or(sketch.shape(0, 4)));
  const bool isFirstWhole = sketch.chance(75);
  sketch.operand(0, isFirstWhole ? model : sketch.broadcastable(model));
  sketch.operand(1, isFirstWhole ? sketch.broadcastable(model) : model);
  sketch.text("opType",
              sketch.oneOf({"ADD", "ADD", "SUB", "SUB", "MUL", "MUL", "REALDIV", "POW", "MINIMUM", "MAXIMUM",
                            "SquaredDifference", "FLOORDIV", "GREATER", "LESS_EQUAL", "EQUAL"}));
  sketch.ints("activationType", sketch.between(0, 1));
}

void ofOneShape(Sketch& sketch) {
  const Name op = sketch.schema().name;
  sketch.countOperands(op.str() == "Select" || (op.str() == "Eltwise" && sketch.chance(20)) ? 3 : 2);
  const Shape x = sketch.settledShape(0).value_or(sketch.settledShape(1).value_or(sketch.shape(1, 4)));
  for (size_t position = 0; position < sketch.operandCount(); ++position)
    sketch.operand(position, x);
  sketch.text("type", sketch.oneOf({"PROD", "SUM", "MAXIMUM", "SUB"}));
  sketch.floats("coeff", {1.0, 0.0});
}

void perChannel(Sketch& sketch) {
  const Shape x = firstOf(sketch, 1, 2, 4);
  const int64_t channels = x.size() < 2 ? 1 : x[1];
  requireWeights(sketch, "slope",
                 bounded(requireInt(sketch, "slopeCount", sketch.chance(30) ? 1 : channels)));
  sketch.ints("channels", channels);
  for (const char* name : {"scaleData", "biasData", "scale"})
    requireWeights(sketch, name, channels);
  sketch.ints("acrossSpatial", sketch.between(0, 1));
  sketch.floats("eps", 0.01);
}

void cast(Sketch& sketch) {
  firstOf(sketch, 1, 0);
  sketch.decide("dstT", true);
  for (const char* name : {"srcT", "dstT"})
    sketch.text(name, sketch.oneOf({"DT_FLOAT", "DT_FLOAT", "DT_INT32", "DT_INT32", "DT_BOOL", "DT_UINT8"}));
}

void alongAxis(Sketch& sketch) { proposeAxis(sketch, std::ssize(firstOf(sketch))); }

void reduce(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOf(sketch));
  const Ints axes = someOf(sketch, allAxes(rank), rank);
  listAt(sketch, 1, axes);
  if (sketch.operandCount() > 1)
    sketch.decide("dim", false);
  sketch.ints("dim", axes);
  sketch.text("operation", sketch.oneOf({"SUM", "SUM", "MEAN", "MEAN", "MAXIMUM", "MINIMUM", "PROD"}));
  sketch.ints("keepDims", sketch.between(0, 1));
}

void cumulate(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOf(sketch, 2));
  sketch.table(1, {}, sketch.between(0, rank - 1));
  sketch.ints("exclusive", sketch.between(0, 1));
  sketch.ints("reverse", sketch.between(0, 1));
}

void topK(Sketch& sketch) {
  const Shape x = firstOf(sketch, 2);
  sketch.table(1, {}, sketch.between(1, x.empty() ? 1 : bounded(x.back())));
  sketch.table(2, {}, -1);
  sketch.ints("largest", sketch.between(0, 1));
}

void layerNorm(Sketch& sketch) {
  const Shape x = firstOf(sketch, 1, 2, 4);
  const Ints axes = requireInts(sketch, "axis", sketch.chance(70) ? Ints{-1} : Ints{-2, -1});
  const auto row = llvm::ArrayRef(x).take_back(axes.size());
  for (const char* name : {"gamma", "beta"})
    sketch.weights(name, std::accumulate(row.begin(), row.end(), int64_t{1}, std::multiplies()));
  sketch.floats("epsilon", sketch.oneOf({1e-5, 0.25}));
  sketch.ints("useRMSNorm", sketch.between(0, 1));
}

void localResponse(Sketch& sketch) {
  firstOf(sketch, 1, 4, 4);
  requireInt(sketch, "localSize", sketch.oneOf({1, 3}));
  sketch.ints("regionType", sketch.between(0, 1));
  for (const char* name : {"alpha", "beta", "bias"})
    sketch.floats(name, sketch.oneOf({0.5, 1.0, 2.0}));
}

void matrixProduct(Sketch& sketch) {
  const bool isBatched = sketch.schema().name.str() == "BatchMatMul";
  const Shape a = firstOf(sketch, 2, isBatched ? 3 : 2, 3);
  if (a.size() < 2)
    return;
  const bool swapsA = proposeInt(sketch, isBatched ? "adjX" : "transposeA", sketch.between(0, 1), 0) != 0;
  const bool swapsB = proposeInt(sketch, isBatched ? "adjY" : "transposeB", sketch.between(0, 1), 0) != 0;
  const int64_t inner = a[a.size() - (swapsA ? 2 : 1)];
  const int64_t columns = sketch.chance(40) ? inner : sketch.extent();
  Shape b = sketch.chance(50) ? Shape(a.begin(), a.end() - 2) : Shape();
  b.append({swapsB ? columns : inner, swapsB ? inner : columns});
  sketch.operand(1, b);
  sketch.operand(2, columns);
}

/// Proposes a field for the height and one for the width, and gives the product of those in effect.
int64_t forBothAxes(Sketch& sketch, const llvm::Twine& name, std::initializer_list<int64_t> options,
                    bool isRequired = false) {
  int64_t product = 1;
  int64_t number = sketch.oneOf(options);
  for (const char* axis : {"Y", "X"}) {
    const std::string field = (name + axis).str();
    product *= bounded(isRequired ? requireInt(sketch, field, number) : proposeInt(sketch, field, number, 1));
    number = sketch.chance(60) ? number : sketch.oneOf(options);
  }
  return product;
}

Shape drawImage(Sketch& sketch) {
  return imageOperand(
      sketch, {sketch.between(1, 2), sketch.between(1, 4), sketch.between(2, 5), sketch.between(2, 5)});
}

/// Padding is stated only in the mode CAFFE.
void proposePadding(Sketch& sketch, const llvm::Twine& prefix, llvm::StringRef modeField) {
  const llvm::StringRef mode = sketch.text(modeField, sketch.oneOf({"CAFFE", "CAFFE", "VALID", "SAME"}));
  const bool isStated = mode.empty() || mode == "CAFFE";
  forBothAxes(sketch, prefix + "pad", {0, isStated, isStated});
  if (!isStated || sketch.chance(60))
    sketch.decide((prefix + "pads").str(), false);
  sketch.ints((prefix + "pads").str(), drawInts(sketch, 4, {0, 1}));
}

void convolve(Sketch& sketch) {
  sketch.countOperands(1);
  const Name op = sketch.schema().name;
  const int64_t channels = bounded(drawImage(sketch)[1]);
  const bool isDepthwise = op.str().contains("Depthwise");
  const int64_t proposed = isDepthwise || (op.str() == "Convolution" && sketch.chance(25)) ? channels : 1;
  const int64_t groups = isDepthwise ? channels : bounded(proposeInt(sketch, "common.group", proposed, 1));
  sketch.ints("common.group", groups);
  sketch.ints("common.inputCount", channels);
  const int64_t outputs = isDepthwise || sketch.chance(40) ? channels : groups * sketch.between(1, 3);
  const int64_t count = bounded(requireInt(sketch, "common.outputCount", outputs));
  const int64_t area = forBothAxes(sketch, "common.kernel", {1, 2, 3, 3});
  forBothAxes(sketch, "common.stride", {1, 1, 2});
  forBothAxes(sketch, "common.dilate", {1, 1, 1, 2});
  proposePadding(sketch, "common.", "common.padMode");
  sketch.ints("common.relu", sketch.chance(50));
  sketch.ints("common.relu6", sketch.chance(35));
  for (const char* name : {"external", "quanParameter.type", "quanParameter.has_scaleInt"})
    sketch.decide(name, false);
  if (sketch.operandCount() > 1) {
    const auto sizeOf = [&](const char* name) { return bounded(proposeInt(sketch, name, 1, 1)); };
    sketch.operand(1, {count, channels / groups, sizeOf("common.kernelY"), sizeOf("common.kernelX")});
    sketch.operand(2, count);
  } else if (op.str().ends_with("Int8")) {
    requireIntegers(sketch, "symmetricQuan.weight", DType::I8, count * (channels / groups) * area);
    requireIntegers(sketch, "symmetricQuan.bias", DType::I32, count);
    sketch.decide("symmetricQuan.scale", true);
    sketch.weights("symmetricQuan.scale", count, positive);
  } else {
    requireWeights(sketch, "weight", count * (channels / groups) * area);
    requireWeights(sketch, "bias", count);
  }
}

void innerProduct(Sketch& sketch) {
  sketch.countOperands(1);
  const Shape x = sketch.operand(0, {1, sketch.between(1, 4)});
  const int64_t count = bounded(requireInt(sketch, "outputCount", sketch.between(1, 4)));
  requireWeights(sketch, "weight", x.empty() ? count : count * x.back());
  requireWeights(sketch, "bias", count);
}

void pool(Sketch& sketch) {
  sketch.countOperands(1);
  drawImage(sketch);
  forBothAxes(sketch, "kernel", {1, 2, 2, 3}, /*isRequired=*/true);
  forBothAxes(sketch, "stride", {1, 1, 2}, /*isRequired=*/true);
  proposePadding(sketch, "", "padType");
  sketch.text("type", sketch.oneOf({"MAXPOOL", "AVEPOOL"}));
  sketch.text("countType", sketch.oneOf({"DEFAULT", "INCLUDE_PADDING", "EXCLUDE_PADDING"}));
  sketch.ints("isGlobal", sketch.chance(30));
  sketch.ints("ceilModel", sketch.between(0, 1));
}

void interpolate(Sketch& sketch) {
  sketch.countOperands(1);
  const Shape x = drawImage(sketch);
  requireInt(sketch, "resizeType", sketch.oneOf({1, 2, 2, 4}));
  for (const char* name : {"heightScale", "widthScale", "xScale", "yScale"}) {
    sketch.decide(name, true);
    sketch.floats(name, sketch.oneOf({1.0, 2.0, 2.0, 0.5, 1.5}));
  }
  const Ints area = {x[2] * sketch.between(1, 2), sketch.between(1, 6)};
  listAt(sketch, 1, area);
  sketch.ints("outputHeight", area[0]);
  sketch.ints("outputWidth", area[1]);
  sketch.ints("alignCorners", sketch.between(0, 1));
  sketch.ints("halfPixelCenters", sketch.between(0, 1));
  sketch.text("ctm", sketch.oneOf({"NotSet", "AlignCorners", "HalfPixels", "Asymmetric"}));
}

void changeDType(Sketch& sketch) {
  sketch.countOperands(1);
  const int64_t channels = drawImage(sketch)[1];
  sketch.decide("tensorScale", true);
  sketch.weights("tensorScale", sketch.chance(50) ? 1 : channels, positive);
  sketch.ints("zeroPoint", sketch.between(-3, 3));
}

} // namespace

llvm::ArrayRef<Proposal> arithmeticProposals() {
  static constexpr Proposal table[] = {
      {"ELU Identity ReLU ReLU6 Selu Sigmoid TanH Threshold UnaryOp ZerosLike", activation},
      {"BinaryOp", binary},
      {"CastLike Eltwise Select", ofOneShape},
      {"Normalize PReLU Scale", perChannel},
      {"Cast", cast},
      {"ArgMax ArgMin Softmax", alongAxis},
      {"Reduction", reduce},
      {"CumSum", cumulate},
      {"TopKV2", topK},
      {"LayerNorm", layerNorm},
      {"LRN", localResponse},
      {"BatchMatMul MatMul", matrixProduct},
      {"Convolution ConvolutionDepthwise Deconvolution DeconvolutionDepthwise", convolve},
      {"ConvInt8 DepthwiseConvInt8", convolve},
      {"InnerProduct", innerProduct},
      {"Pooling", pool},
      {"Interp Resize", interpolate},
      {"FloatToInt8 Int8ToFloat", changeDType},
  };
  return table;
}

} // namespace rulec::guides::for_mnn
