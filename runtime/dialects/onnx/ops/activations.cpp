// The activations that work element by element.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/elements.h"

#include <cmath>
#include <numbers>

namespace rulec::onnx_format {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double softsign(double x) { return x / (1 + std::abs(x)); }
double mish(double x) { return x * std::tanh(softplus(x)); }
double hardSwish(double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }

double leakyRelu(double x, double alpha) { return x < 0 ? alpha * x : x; }
double thresholdedRelu(double x, double alpha) { return x > alpha ? x : 0; }
double elu(double x, double alpha) { return x < 0 ? alpha * std::expm1(x) : x; }

double celu(double x, double alpha) {
  return std::max(x, 0.0) + std::min(alpha * std::expm1(x / alpha), 0.0);
}

double swish(double x, double alpha) { return x * sigmoid(alpha * x); }

template <double (*function)(double, double)> MaybeTensor withAlpha(Call& call) {
  return mapFloats(call, [alpha = call.real("alpha")](double x) { return function(x, alpha); });
}

Dim rectifiedDim(Site& site, Dim x) { return site.dims.max(x, zero); }

MaybeTensor computeRelu(Call& call) {
  return kernels::apply(ops::maximum, call[0], kernels::fromInts({}, 0), call[0].dtype(), call.limits());
}

/// ONNX forbids a slope that widens the result, but ONNX Runtime broadcasts both ways.
void correctPRelu(Site& site) {
  const std::optional<List<Dim>> data = shapeOf(site.node, 0);
  const std::optional<List<Dim>> slope = shapeOf(site.node, 1);
  const std::optional<Dims> widest =
      data && slope ? broadcastShapes(data->array(), slope->array(), site.dims) : std::nullopt;
  if (!widest || widest->size() != data->size())
    return forgetShapes(site);
  forgetSizesWhere(site, [&](size_t axis, Dim size) { return size != (*widest)[axis]; });
}

MaybeTensor computePRelu(Call& call) {
  static constexpr kernels::BinaryOp op{[](const double* x, const double* slope, double* out, size_t count) {
    std::transform(x, x + count, slope, out, leakyRelu);
  }};
  MaybeTensor result = kernels::apply(op, call[0], call[1], call[0].dtype(), call.limits());
  return result && result->shape() == call[0].shape() ? result : std::nullopt;
}

MaybeTensor computeSelu(Call& call) {
  return mapFloats(call, [alpha = call.real("alpha"), gamma = call.real("gamma")](double x) {
    return gamma * elu(x, alpha);
  });
}

MaybeTensor computeHardSigmoid(Call& call) {
  return mapFloats(call, [alpha = call.real("alpha"), beta = call.real("beta")](double x) {
    return std::clamp(alpha * x + beta, 0.0, 1.0);
  });
}

MaybeTensor computeShrink(Call& call) {
  return mapFloats(call, [bias = call.real("bias"), limit = call.real("lambd")](double x) {
    if (x < -limit)
      return x + bias;
    return x > limit ? x - bias : 0;
  });
}

MaybeTensor computeGelu(Call& call) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  const llvm::StringRef approximation = call.text("approximate");
  if (approximation == "none")
    return mapFloats(call, [](double x) { return x / 2 * std::erfc(-x / sqrt2); });
  if (approximation != "tanh")
    return std::nullopt;
  return mapFloats(call, [](double x) {
    return x / 2 * (1 + std::tanh(sqrt2 * inv_sqrtpi * (x + 0.044715 * x * x * x)));
  });
}

} // namespace

llvm::ArrayRef<OpRecord> activationOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Relu", .infer = maps<rectifiedDim>, .compute = computeRelu, .accepts = Accepts::NoNaN},
      {.ops = "PRelu", .correct = correctPRelu, .compute = computePRelu, .accepts = Accepts::Finite},
      {.ops = "LeakyRelu", .infer = keepsShape, .compute = withAlpha<leakyRelu>, .accepts = Accepts::Finite},
      {.ops = "ThresholdedRelu",
       .compute = withAlpha<thresholdedRelu>,
       .accepts = Accepts::Finite,
       .influence = influence::jump},
      {.ops = "Elu", .infer = keepsShape, .compute = withAlpha<elu>, .accepts = Accepts::Finite},
      {.ops = "Celu", .compute = withAlpha<celu>, .accepts = Accepts::Finite},
      {.ops = "Selu", .compute = computeSelu, .accepts = Accepts::Finite},
      {.ops = "Gelu", .infer = keepsShape, .compute = computeGelu, .accepts = Accepts::Finite},
      {.ops = "Swish", .compute = withAlpha<swish>, .accepts = Accepts::Finite},
      {.ops = "Mish", .compute = math<mish>, .accepts = Accepts::Finite},
      {.ops = "Sigmoid", .infer = keepsShape, .compute = math<sigmoid>, .accepts = Accepts::Finite},
      {.ops = "HardSigmoid",
       .infer = keepsShape,
       .compute = computeHardSigmoid,
       .accepts = Accepts::Finite,
       .influence = influence::signless},
      {.ops = "HardSwish", .infer = keepsShape, .compute = math<hardSwish>, .accepts = Accepts::Finite},
      {.ops = "Softplus", .infer = keepsShape, .compute = math<softplus>, .accepts = Accepts::Finite},
      {.ops = "Softsign", .compute = math<softsign>, .accepts = Accepts::Finite},
      {.ops = "Shrink", .compute = computeShrink, .accepts = Accepts::Finite, .influence = influence::jump},
  };
  return records;
}

} // namespace rulec::onnx_format
