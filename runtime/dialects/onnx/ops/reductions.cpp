// Reductions, softmax and matrix products.
#include "runtime/dialects/onnx/evaluate/call.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"
#include "runtime/kernels/ops.h"
#include "runtime/kernels/reduction.h"

namespace rulec::onnx_format {
namespace {

namespace ops = kernels::ops;
using kernels::Ints;
using kernels::Shape;

constexpr kernels::Reduction bySum{ops::add, 0};
constexpr kernels::Reduction byProduct{ops::multiply, 1};
constexpr kernels::Reduction byMin{ops::minimum, std::nullopt};
constexpr kernels::Reduction byMax{ops::maximum, std::nullopt};

/// Steps in f64, or in i64 for an op on integers. A step on nothing gives nothing.
class Formula {
public:
  explicit Formula(const Call& call)
      : call_(call), dtype_(isFloat(call[0].dtype()) ? DType::F64 : DType::I64),
        limits_(call.scratchLimits()) {}

  MaybeTensor operator()(const kernels::UnaryOp& op, const MaybeTensor& x) const {
    return x ? kernels::apply(op, *x, dtype_, limits_) : std::nullopt;
  }
  MaybeTensor operator()(const kernels::BinaryOp& op, const MaybeTensor& a, const MaybeTensor& b) const {
    return a && b ? kernels::apply(op, *a, *b, dtype_, limits_) : std::nullopt;
  }
  MaybeTensor operator()(const kernels::Reduction& reduction, const MaybeTensor& x, Ints axes) const {
    return x ? kernels::reduce(reduction, *x, axes, /*keepAxes=*/true, dtype_, limits_) : std::nullopt;
  }

  /// Rounds to the op's dtype.
  MaybeTensor result(const MaybeTensor& x) const {
    return x ? kernels::cast(*x, call_[0].dtype(), kernels::Conversion::Exact, call_.limits()) : std::nullopt;
  }

private:
  const Call& call_;
  DType dtype_;
  kernels::Limits limits_;
};

/// Keeps the axes, which are known to be valid.
using Reducer = MaybeTensor (*)(const Formula& f, const Tensor& x, Ints axes);

template <const kernels::Reduction& reduction>
MaybeTensor plain(const Formula& f, const Tensor& x, Ints axes) {
  return f(reduction, x, axes);
}

MaybeTensor mean(const Formula& f, const Tensor& x, Ints axes) {
  const int64_t count = kernels::product(kernels::permuted(x.shape(), axes));
  return f(ops::divide, f(bySum, x, axes), kernels::fromInts({}, count));
}

MaybeTensor sumSquare(const Formula& f, const Tensor& x, Ints axes) {
  return f(bySum, f(ops::multiply, x, x), axes);
}
MaybeTensor l1(const Formula& f, const Tensor& x, Ints axes) { return f(bySum, f(ops::abs, x), axes); }
MaybeTensor l2(const Formula& f, const Tensor& x, Ints axes) { return f(ops::sqrt, sumSquare(f, x, axes)); }
MaybeTensor logSum(const Formula& f, const Tensor& x, Ints axes) { return f(ops::log, f(bySum, x, axes)); }

MaybeTensor logSumExp(const Formula& f, const Tensor& x, Ints axes) {
  const MaybeTensor largest = f(byMax, x, axes);
  return f(ops::add, largest, f(ops::log, f(bySum, f(ops::exp, f(ops::subtract, x, largest)), axes)));
}

MaybeTensor reduceWith(Reducer reducer, Call& call) {
  const Tensor& x = call[0];
  std::optional<Shape> axes = kernels::resolveAxes(call.integers("axes"), x.rank());
  // ONNX Runtime gives some reductions of an empty tensor another shape than the specification does.
  if (!axes || x.elementCount() == 0)
    return std::nullopt;
  const bool reducesNothing = axes->empty() && call.flag("noop_with_empty_axes");
  if (axes->empty() && !reducesNothing)
    axes = kernels::axesFrom(0, x.rank());

  const Formula f(call);
  MaybeTensor result = f.result(reducer(f, x, *axes));
  // Runtimes differ on whether reducing no axis still applies the op's other steps, such as squaring.
  if (!result || (axes->empty() && *result != x))
    return std::nullopt;
  if (call.flag("keepdims", true))
    return result;
  Shape shape(result->shape());
  for (const int64_t axis : *axes)
    shape[axis] = -1;
  llvm::erase(shape, -1);
  return result->withShape(shape);
}

template <Reducer reducer> MaybeTensor reduce(Call& call) { return reduceWith(reducer, call); }

template <Reducer reducer> MaybeTensor globalPool(Call& call) {
  if (call[0].rank() < 3 || call[0].elementCount() == 0)
    return std::nullopt;
  const Formula f(call);
  return f.result(reducer(f, call[0], kernels::axesFrom(2, call[0].rank())));
}

template <kernels::Extremum first, kernels::Extremum last> MaybeTensor argExtremum(Call& call) {
  return kernels::findExtremum(call.flag("select_last_index") ? last : first, call[0], call.integer("axis"),
                               call.flag("keepdims", true), call.limits());
}

template <const kernels::Reduction& reduction> MaybeTensor cumulative(Call& call) {
  return kernels::scan(reduction, call[0], call.integer("axis"),
                       {call.flag("exclusive"), call.flag("reverse")}, call.limits());
}

template <bool isLog> MaybeTensor softmax(Call& call) {
  const Tensor& x = call[0];
  const std::optional<int64_t> axis = kernels::resolveIndex(call.integer("axis"), x.rank());
  if (!axis)
    return std::nullopt;
  const Shape axes = call.version() < 13 ? kernels::axesFrom(*axis, x.rank()) : Shape{*axis};
  const Formula f(call);
  const MaybeTensor shifted = f(ops::subtract, x, f(byMax, x, axes));
  const MaybeTensor powers = f(ops::exp, shifted);
  const MaybeTensor total = f(bySum, powers, axes);
  return f.result(isLog ? f(ops::subtract, shifted, f(ops::log, total)) : f(ops::divide, powers, total));
}

MaybeTensor gemm(Call& call) {
  const kernels::Limits limits = call.scratchLimits();
  if (!isFloat(call[0].dtype()) || call[0].rank() != 2 || call[1].rank() != 2)
    return std::nullopt;
  const MaybeTensor a = call.flag("transA") ? kernels::reverseAxes(call[0], limits) : call[0];
  const MaybeTensor b = call.flag("transB") ? kernels::reverseAxes(call[1], limits) : call[1];
  const MaybeTensor product = a && b ? kernels::matmul(*a, *b, DType::F64, limits) : std::nullopt;

  const Formula f(call);
  MaybeTensor result = f(ops::multiply, product, kernels::fromFloats({}, call.real("alpha")));
  if (const Tensor* c = call.optionalOperand(2))
    result = f(ops::add, result, f(ops::multiply, *c, kernels::fromFloats({}, call.real("beta"))));
  return result && result->shape() == product->shape() ? f.result(result) : std::nullopt;
}

MaybeTensor matMulInteger(Call& call) {
  const Formula f(call);
  // The zero points of a matrix's rows come as a vector, which would broadcast along its columns.
  const Tensor* leftZero = call.optionalOperand(2);
  if (leftZero && leftZero->elementCount() != 1)
    return std::nullopt;
  const auto centred = [&](size_t position) {
    const Tensor* zero = call.optionalOperand(position + 2);
    const MaybeTensor result = f(ops::subtract, call[position], zero ? *zero : kernels::fromInts({}, 0));
    return result && result->shape() == call[position].shape() ? result : std::nullopt;
  };
  const MaybeTensor a = centred(0);
  const MaybeTensor b = centred(1);
  return a && b ? kernels::matmul(*a, *b, DType::I32, call.limits()) : std::nullopt;
}

constexpr Kernel reductionTable[] = {
    {"ReduceSum", reduce<plain<bySum>>},
    {"ReduceProd", reduce<plain<byProduct>>},
    {"ReduceMin", reduce<plain<byMin>>, Accepts::NoNaN},
    {"ReduceMax", reduce<plain<byMax>>, Accepts::NoNaN},
    {"ReduceMean", reduce<mean>},
    {"ReduceSumSquare", reduce<sumSquare>},
    {"ReduceL1", reduce<l1>},
    {"ReduceL2", reduce<l2>},
    {"ReduceLogSum", reduce<logSum>},
    {"ReduceLogSumExp", reduce<logSumExp>, Accepts::Finite},
    {"GlobalAveragePool", globalPool<mean>},
    {"GlobalMaxPool", globalPool<plain<byMax>>, Accepts::NoNaN},
    {"ArgMin", argExtremum<kernels::Extremum::FirstMin, kernels::Extremum::LastMin>},
    {"ArgMax", argExtremum<kernels::Extremum::FirstMax, kernels::Extremum::LastMax>},
    {"CumSum", cumulative<bySum>},
    {"CumProd", cumulative<byProduct>},
    {"Softmax", softmax<false>, Accepts::Finite},
    {"LogSoftmax", softmax<true>, Accepts::Finite},
    {"MatMul", [](Call& call) { return kernels::matmul(call[0], call[1], call[0].dtype(), call.limits()); }},
    {"MatMulInteger", matMulInteger},
    {"Gemm", gemm, Accepts::Finite},
    {"Einsum", einsum, Accepts::Finite},
};

} // namespace

llvm::ArrayRef<Kernel> reductionKernels() { return reductionTable; }

} // namespace rulec::onnx_format
