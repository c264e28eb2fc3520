// Ops that combine the elements along axes.
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/dialects/onnx/ops/support/formula.h"
#include "runtime/dialects/onnx/ops/support/wide_steps.h"
#include "runtime/kernels/elements.h"

namespace rulec::onnx_format {
namespace {

Default reducedAxes(const Node& node, Arena& arena) {
  return intOf(node, "noop_with_empty_axes", arena) == 0 ? everyAxis(node, arena) : std::nullopt;
}

constexpr ParameterNotes reduceParameters = {note("axes", Kind::Ints).defaultsTo(reducedAxes),
                                             note("noop_with_empty_axes", Kind::Int).whereMissing(0)};

/// Only the reduction of a whole vector, which is what is done to shapes.
bool reduceVector(Site& site, on_dims::Binary function) {
  const std::optional<Dims> elements = site.elements();
  const std::optional<int64_t> keepsAxis = site.integer("keepdims");
  if (!elements || elements->empty() || site.shape()->size() != 1 || !keepsAxis || site.axes(1) != Axes{0})
    return false;
  Dim total = elements->front();
  for (const Dim element : llvm::drop_begin(*elements))
    total = function(site, total, element);
  // Any number but 1 drops the axis, in ONNX's inference and in ONNX Runtime.
  return site.yield(Dims(*keepsAxis == 1 ? 1 : 0, one), Dims{total});
}

template <on_dims::Binary Function> bool reducesVector(Site& site) { return reduceVector(site, Function); }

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
  if (call.flag("keepdims"))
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

template <const kernels::Reduction& reduction> MaybeTensor cumulative(Call& call) {
  return kernels::scan(reduction, call[0], call.integer("axis"),
                       {call.flag("exclusive"), call.flag("reverse")}, call.limits());
}

bool normsAreSafe(Kernel /*kernel*/, const Call& /*call*/, const Tensor& norms) {
  return kernels::everyElement(norms, isSquareInRange);
}

bool logSumsAreSafe(Kernel /*kernel*/, const Call& call, const Tensor& /*logarithms*/) {
  return kernels::everyElement(call[0], [](double term) { return term >= 0 && isSquareInRange(term); });
}

} // namespace

llvm::ArrayRef<OpRecord> reductionOps() {
  static constexpr OpRecord records[] = {
      {.ops = "ReduceSum",
       .parameters = reduceParameters,
       .infer = reducesVector<on_dims::add>,
       .compute = reduce<plain<bySum>>,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::summed},
      {.ops = "ReduceProd",
       .parameters = reduceParameters,
       .infer = reducesVector<on_dims::multiply>,
       .compute = reduce<plain<byProduct>>,
       .suitsF32Steps = productsAreSafe},
      {.ops = "ReduceMin",
       .parameters = reduceParameters,
       .infer = reducesVector<on_dims::lesser>,
       .compute = reduce<plain<byMin>>,
       .accepts = Accepts::NoNaN},
      {.ops = "ReduceMax",
       .parameters = reduceParameters,
       .infer = reducesVector<on_dims::greater>,
       .compute = reduce<plain<byMax>>,
       .accepts = Accepts::NoNaN},
      {.ops = "ReduceMean",
       .parameters = reduceParameters,
       .compute = reduce<mean>,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::summed},
      {.ops = "ReduceSumSquare",
       .parameters = reduceParameters,
       .compute = reduce<sumSquare>,
       .influence = influence::signless},
      {.ops = "ReduceL1",
       .parameters = reduceParameters,
       .compute = reduce<l1>,
       .influence = influence::signless},
      {.ops = "ReduceL2",
       .parameters = reduceParameters,
       .compute = reduce<l2>,
       .suitsF32Steps = normsAreSafe,
       .influence = influence::signless},
      {.ops = "ReduceLogSum",
       .parameters = reduceParameters,
       .compute = reduce<logSum>,
       .suitsF32Steps = logSumsAreSafe,
       .influence = positional<ShowsBits>},
      {.ops = "ReduceLogSumExp",
       .parameters = reduceParameters,
       .compute = reduce<logSumExp>,
       .accepts = Accepts::Finite,
       .influence = positional<Cancels>},

      {.ops = "GlobalAveragePool",
       .compute = globalPool<mean>,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::summed},
      {.ops = "GlobalMaxPool", .compute = globalPool<plain<byMax>>, .accepts = Accepts::NoNaN},

      {.ops = "CumSum",
       .parameters = {note("axis", Kind::Int)},
       .compute = cumulative<bySum>,
       .suitsF32Steps = sumsAreSafe,
       .influence = positional<Accumulated>},
      {.ops = "CumProd",
       .parameters = {note("axis", Kind::Int)},
       .compute = cumulative<byProduct>,
       .suitsF32Steps = productsAreSafe},
  };
  return records;
}

} // namespace rulec::onnx_format
