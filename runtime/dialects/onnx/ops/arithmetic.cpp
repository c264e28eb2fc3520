// Arithmetic, logic, casts and activations.
#include "runtime/dialects/onnx/evaluate/call.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/ops.h"

#include <cmath>
#include <numbers>

namespace rulec::onnx_format {
namespace {

namespace ops = kernels::ops;

template <const kernels::UnaryOp& op> MaybeTensor unary(Call& call) {
  return kernels::apply(op, call[0], call[0].dtype(), call.limits());
}

template <const kernels::BinaryOp& op> MaybeTensor binary(Call& call) {
  return kernels::apply(op, call[0], call[1], call[0].dtype(), call.limits());
}

template <const kernels::BinaryOp& op> MaybeTensor comparison(Call& call) {
  return kernels::apply(op, call[0], call[1], DType::Bool, call.limits());
}

MaybeTensor foldOperands(const kernels::BinaryOp& op, Call& call) {
  MaybeTensor result = call[0];
  for (size_t i = 1; result && i < call.node().operands().size(); ++i)
    result = kernels::apply(op, *result, call[i], result->dtype(), call.limits());
  return result;
}

template <const kernels::BinaryOp& op> MaybeTensor variadic(Call& call) { return foldOperands(op, call); }

MaybeTensor mapFloats(Call& call, llvm::function_ref<double(double)> function) {
  return isFloat(call[0].dtype()) ? kernels::mapFloats(function, call[0], call[0].dtype(), call.limits())
                                  : std::nullopt;
}

template <double (*function)(double)> MaybeTensor math(Call& call) { return mapFloats(call, function); }

/// Whether the elements lie strictly between -bound and bound.
bool isSmallerThan(const Tensor& tensor, double bound) {
  return kernels::forEachBlock<double>(tensor, [bound](llvm::ArrayRef<double> block) {
    return llvm::all_of(block, [bound](double value) { return std::abs(value) < bound; });
  });
}

/// ONNX Runtime takes some integer ops through double, which is exact only this far.
bool survivesDouble(const Tensor& tensor) { return isFloat(tensor.dtype()) || isSmallerThan(tensor, 0x1p53); }

MaybeTensor mean(Call& call) {
  const MaybeTensor sum = foldOperands(ops::add, call);
  const auto count = static_cast<double>(call.node().operands().size());
  return sum ? kernels::mapFloats([count](double x) { return x / count; }, *sum, sum->dtype(), call.limits())
             : std::nullopt;
}

MaybeTensor mod(Call& call) {
  if (!call.flag("fmod"))
    return isFloat(call[0].dtype()) ? std::nullopt : binary<ops::modulo>(call);
  return survivesDouble(call[0]) && survivesDouble(call[1]) ? binary<ops::remainder>(call) : std::nullopt;
}

MaybeTensor pow(Call& call) {
  MaybeTensor result = binary<ops::power>(call);
  return result && survivesDouble(*result) ? result : std::nullopt;
}

MaybeTensor bitShift(Call& call) {
  const llvm::StringRef direction = call.text("direction", "");
  if (!isSmallerThan(call[1], bitWidth(call[0].dtype())))
    return std::nullopt;
  if (direction == "LEFT")
    return binary<ops::shiftLeft>(call);
  return direction == "RIGHT" ? binary<ops::shiftRight>(call) : std::nullopt;
}

MaybeTensor castTo(DType dtype, Call& call) {
  // How numbers round and saturate on their way into the narrowest dtypes has changed between releases.
  const bool isTooNarrow = bitWidth(dtype) < (isFloat(dtype) ? 16 : 8);
  return isTooNarrow ? std::nullopt
                     : kernels::cast(call[0], dtype, kernels::Conversion::Wrapping, call.limits());
}

MaybeTensor bitCast(Call& call) {
  const DType dtype = call.dtype("to");
  // Most bytes are no bool.
  if (dtype == DType::Bool || bitWidth(dtype) != bitWidth(call[0].dtype()) ||
      Tensor::byteSize(dtype, call[0].shape()) != call[0].bytes().size())
    return std::nullopt;
  return Tensor::copy(dtype, call[0].shape(), call[0].bytes());
}

MaybeTensor clip(Call& call) {
  MaybeTensor result = call[0];
  const auto bound = [&](const kernels::BinaryOp& op, llvm::StringRef name, size_t position, double absent) {
    MaybeTensor limit;
    if (call.version() < 11)
      limit = kernels::fromFloats({}, call.has(name) ? call.real(name) : absent);
    else if (const Tensor* operand = call.optionalOperand(position))
      limit = *operand;
    if (result && limit)
      result = limit->elementCount() == 1
                   ? kernels::apply(op, *result, limit->withShape({}), result->dtype(), call.limits())
                   : std::nullopt;
  };
  bound(ops::maximum, "min", 1, std::numeric_limits<float>::lowest());
  bound(ops::minimum, "max", 2, std::numeric_limits<float>::max());
  // Runtimes differ on whether a bound that is left out clips an infinity.
  return result && kernels::isFinite(*result) ? result : std::nullopt;
}

MaybeTensor isInf(Call& call) {
  const bool negative = call.flag("detect_negative", true);
  const bool positive = call.flag("detect_positive", true);
  return kernels::mapFloats([=](double x) { return std::isinf(x) && (x > 0 ? positive : negative); }, call[0],
                            DType::Bool, call.limits());
}

MaybeTensor isNaN(Call& call) {
  return kernels::mapFloats([](double x) { return std::isnan(x); }, call[0], DType::Bool, call.limits());
}

double reciprocal(double x) { return 1 / x; }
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

MaybeTensor relu(Call& call) {
  return kernels::apply(ops::maximum, call[0], kernels::fromInts({}, 0), call[0].dtype(), call.limits());
}

MaybeTensor pRelu(Call& call) {
  static constexpr kernels::BinaryOp op{[](const double* x, const double* slope, double* out, size_t count) {
    std::transform(x, x + count, slope, out, leakyRelu);
  }};
  MaybeTensor result = kernels::apply(op, call[0], call[1], call[0].dtype(), call.limits());
  return result && result->shape() == call[0].shape() ? result : std::nullopt;
}

MaybeTensor selu(Call& call) {
  return mapFloats(call, [alpha = call.real("alpha"), gamma = call.real("gamma")](double x) {
    return gamma * elu(x, alpha);
  });
}

MaybeTensor hardSigmoid(Call& call) {
  return mapFloats(call, [alpha = call.real("alpha"), beta = call.real("beta")](double x) {
    return std::clamp(alpha * x + beta, 0.0, 1.0);
  });
}

MaybeTensor shrink(Call& call) {
  return mapFloats(call, [bias = call.real("bias"), limit = call.real("lambd")](double x) {
    if (x < -limit)
      return x + bias;
    return x > limit ? x - bias : 0;
  });
}

MaybeTensor gelu(Call& call) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  const llvm::StringRef approximation = call.text("approximate", "none");
  if (approximation == "none")
    return mapFloats(call, [](double x) { return x / 2 * std::erfc(-x / sqrt2); });
  if (approximation != "tanh")
    return std::nullopt;
  return mapFloats(call, [](double x) {
    return x / 2 * (1 + std::tanh(sqrt2 * inv_sqrtpi * (x + 0.044715 * x * x * x)));
  });
}

constexpr Kernel elementwiseTable[] = {
    {"Add", binary<ops::add>},
    {"Sub", binary<ops::subtract>},
    {"Mul", binary<ops::multiply>},
    {"Div", binary<ops::divide>},
    {"Mod", mod},
    {"Pow", pow},
    {"Sum", variadic<ops::add>},
    {"Mean", mean},
    {"Min", variadic<ops::minimum>, Accepts::NoNaN},
    {"Max", variadic<ops::maximum>, Accepts::NoNaN},
    {"Clip", clip, Accepts::NoNaN},

    {"Equal", comparison<ops::equal>},
    {"Less", comparison<ops::less>},
    {"LessOrEqual", comparison<ops::lessEqual>},
    {"Greater", comparison<ops::greater>},
    {"GreaterOrEqual", comparison<ops::greaterEqual>},
    {"IsInf", isInf},
    {"IsNaN", isNaN},
    {"Where", [](Call& call) { return kernels::select(call[0], call[1], call[2], call.limits()); }},

    {"Not", unary<ops::logicalNot>},
    {"And", binary<ops::bitAnd>},
    {"Or", binary<ops::bitOr>},
    {"Xor", binary<ops::bitXor>},
    {"BitwiseNot", unary<ops::bitNot>},
    {"BitwiseAnd", binary<ops::bitAnd>},
    {"BitwiseOr", binary<ops::bitOr>},
    {"BitwiseXor", binary<ops::bitXor>},
    {"BitShift", bitShift},

    {"Cast", [](Call& call) { return castTo(call.dtype("to"), call); }},
    {"BitCast", bitCast},
    {"CastLike", [](Call& call) { return castTo(call[1].dtype(), call); }},

    {"Neg", unary<ops::negate>},
    {"Abs", unary<ops::abs>},
    {"Sign", unary<ops::sign>, Accepts::NoNaN},
    {"Floor", unary<ops::floor>},
    {"Ceil", unary<ops::ceil>},
    {"Round", unary<ops::roundToEven>},
    {"Sqrt", unary<ops::sqrt>},
    {"Exp", unary<ops::exp>},
    {"Log", unary<ops::log>},
    {"Reciprocal", math<reciprocal>},
    {"Erf", math<std::erf>, Accepts::NoNaN},
    {"Sin", math<std::sin>},
    {"Cos", math<std::cos>},
    {"Tan", math<std::tan>},
    {"Asin", math<std::asin>},
    {"Acos", math<std::acos>},
    {"Atan", math<std::atan>},
    {"Sinh", math<std::sinh>},
    {"Cosh", math<std::cosh>},
    {"Tanh", math<std::tanh>, Accepts::NoNaN},
    {"Asinh", math<std::asinh>},
    {"Acosh", math<std::acosh>},
    {"Atanh", math<std::atanh>},

    {"Relu", relu, Accepts::NoNaN},
    {"PRelu", pRelu, Accepts::Finite},
    {"LeakyRelu", withAlpha<leakyRelu>, Accepts::Finite},
    {"ThresholdedRelu", withAlpha<thresholdedRelu>, Accepts::Finite},
    {"Elu", withAlpha<elu>, Accepts::Finite},
    {"Celu", withAlpha<celu>, Accepts::Finite},
    {"Selu", selu, Accepts::Finite},
    {"Gelu", gelu, Accepts::Finite},
    {"Swish", withAlpha<swish>, Accepts::Finite},
    {"Mish", math<mish>, Accepts::Finite},
    {"Sigmoid", math<sigmoid>, Accepts::Finite},
    {"HardSigmoid", hardSigmoid, Accepts::Finite},
    {"HardSwish", math<hardSwish>, Accepts::Finite},
    {"Softplus", math<softplus>, Accepts::Finite},
    {"Softsign", math<softsign>, Accepts::Finite},
    {"Shrink", shrink, Accepts::Finite},
};

} // namespace

llvm::ArrayRef<Kernel> elementwiseKernels() { return elementwiseTable; }

} // namespace rulec::onnx_format
