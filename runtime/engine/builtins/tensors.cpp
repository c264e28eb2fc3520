#include "runtime/engine/builtins/tensors.h"

#include "runtime/engine/builtins/lists.h"
#include "runtime/ir/geometry.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/indexing.h"
#include "runtime/kernels/movement.h"
#include "runtime/kernels/ops.h"
#include "runtime/kernels/reduction.h"

namespace rulec::builtins {
namespace {

namespace ops = kernels::ops;

kernels::Limits limitsOf(MatchContext& cx) {
  return {.maxBytes = cx.roomForTensor(), .staysFinite = true, .exceeded = &cx.exceeded};
}

std::optional<const Tensor*> keep(MatchContext& cx, std::optional<Tensor> tensor, bool isLoose) {
  if (!tensor)
    return std::nullopt;
  tensor->setLoose(isLoose);
  return cx.keep(std::move(*tensor));
}

std::optional<const Tensor*> keepLoose(MatchContext& cx, std::optional<Tensor> tensor) {
  return keep(cx, std::move(tensor), /*isLoose=*/true);
}

DType looseDType(llvm::ArrayRef<const Tensor*> operands) {
  const bool hasFloats =
      llvm::any_of(operands, [](const Tensor* operand) { return isFloat(operand->dtype()); });
  return hasFloats ? DType::F64 : DType::I64;
}

std::optional<const Tensor*> arithmetic(MatchContext& cx, const kernels::BinaryOp& op, const Tensor& a,
                                        const Tensor& b) {
  return keepLoose(cx, kernels::apply(op, a, b, looseDType({&a, &b}), limitsOf(cx)));
}

std::optional<const Tensor*> compare(MatchContext& cx, const kernels::BinaryOp& op, const Tensor& a,
                                     const Tensor& b) {
  return keep(cx, kernels::apply(op, a, b, DType::Bool, limitsOf(cx)), /*isLoose=*/false);
}

std::optional<const Tensor*> reduce(MatchContext& cx, const kernels::Reduction& reduction,
                                    const Tensor& tensor, List<int64_t> axes) {
  return keepLoose(cx, kernels::reduce(reduction, tensor, axes.array(), /*keepAxes=*/false,
                                       looseDType({&tensor}), limitsOf(cx)));
}

/// The tensors as they are if they agree in dtype, and otherwise loose.
std::optional<std::vector<Tensor>> inOneDType(MatchContext& cx, llvm::ArrayRef<const Tensor*> tensors) {
  std::vector<Tensor> results;
  for (const Tensor* tensor : tensors)
    results.push_back(*tensor);
  if (llvm::all_equal(llvm::map_range(results, [](const Tensor& tensor) { return tensor.dtype(); })))
    return results;
  const DType dtype = looseDType(tensors);
  kernels::Limits remaining = limitsOf(cx);
  for (Tensor& tensor : results) {
    std::optional<Tensor> widened = kernels::cast(tensor, dtype, kernels::Conversion::Exact, remaining);
    if (!widened || widened->bytes().size() > remaining.maxBytes)
      return std::nullopt;
    remaining.maxBytes -= widened->bytes().size();
    tensor = std::move(*widened);
    tensor.setLoose(true);
  }
  return results;
}

bool allLoose(llvm::ArrayRef<Tensor> tensors) {
  return llvm::all_of(tensors, [](const Tensor& tensor) { return tensor.isLoose(); });
}

std::optional<bool> allHaveTruth(MatchContext& cx, const Tensor& tensor, bool truth) {
  if (!kernels::isNumeric(tensor.dtype()) || !cx.spend(tensor.elementCount() / kernels::blockSize))
    return std::nullopt;
  return kernels::everyElement(tensor, [truth](double element) { return (element != 0) == truth; });
}

} // namespace

std::optional<const Tensor*> addTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::add, *a, *b);
}

std::optional<const Tensor*> subtractTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::subtract, *a, *b);
}

std::optional<const Tensor*> multiplyTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::multiply, *a, *b);
}

std::optional<const Tensor*> divideTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return keepLoose(cx, kernels::apply(ops::divide, *a, *b, DType::F64, limitsOf(cx)));
}

std::optional<const Tensor*> floorDivideTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::floorDivide, *a, *b);
}

std::optional<const Tensor*> moduloTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::modulo, *a, *b);
}

std::optional<const Tensor*> powerTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::power, *a, *b);
}

std::optional<const Tensor*> minimumTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::minimum, *a, *b);
}

std::optional<const Tensor*> maximumTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return arithmetic(cx, ops::maximum, *a, *b);
}

std::optional<const Tensor*> equalTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return compare(cx, ops::equal, *a, *b);
}

std::optional<const Tensor*> notEqualTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return compare(cx, ops::notEqual, *a, *b);
}

std::optional<const Tensor*> lessTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return compare(cx, ops::less, *a, *b);
}

std::optional<const Tensor*> lessEqualTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return compare(cx, ops::lessEqual, *a, *b);
}

std::optional<const Tensor*> negateTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::negate, *tensor, looseDType({tensor}), limitsOf(cx)));
}

std::optional<const Tensor*> absTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::abs, *tensor, looseDType({tensor}), limitsOf(cx)));
}

std::optional<const Tensor*> sqrtTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::sqrt, *tensor, DType::F64, limitsOf(cx)));
}

std::optional<const Tensor*> expTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::exp, *tensor, DType::F64, limitsOf(cx)));
}

std::optional<const Tensor*> logTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::log, *tensor, DType::F64, limitsOf(cx)));
}

std::optional<const Tensor*> floorTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::floor, *tensor, looseDType({tensor}), limitsOf(cx)));
}

std::optional<const Tensor*> ceilTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::ceil, *tensor, looseDType({tensor}), limitsOf(cx)));
}

std::optional<const Tensor*> roundTensor(MatchContext& cx, const Tensor* tensor) {
  return keepLoose(cx, kernels::apply(ops::roundToEven, *tensor, looseDType({tensor}), limitsOf(cx)));
}

std::optional<const Tensor*> matmulTensors(MatchContext& cx, const Tensor* a, const Tensor* b) {
  return keepLoose(cx, kernels::matmul(*a, *b, looseDType({a, b}), limitsOf(cx)));
}

std::optional<const Tensor*> sumTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> axes) {
  return reduce(cx, {ops::add, 0}, *tensor, axes);
}

std::optional<const Tensor*> minTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> axes) {
  return reduce(cx, {ops::minimum, std::nullopt}, *tensor, axes);
}

std::optional<const Tensor*> maxTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> axes) {
  return reduce(cx, {ops::maximum, std::nullopt}, *tensor, axes);
}

std::optional<const Tensor*> castTensor(MatchContext& cx, const Tensor* tensor, DType dtype) {
  return keep(cx, kernels::cast(*tensor, dtype, kernels::Conversion::Truncating, limitsOf(cx)),
              /*isLoose=*/false);
}

std::optional<const Tensor*> reshapeTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> shape) {
  return keep(cx, geometry::reshapeTensor(*tensor, shape.array(), geometry::Zero::Stays, cx.dims()),
              tensor->isLoose());
}

std::optional<const Tensor*> transposeTensor(MatchContext& cx, const Tensor* tensor,
                                             List<int64_t> permutation) {
  return keep(cx, kernels::transpose(*tensor, permutation.array(), limitsOf(cx)), tensor->isLoose());
}

std::optional<const Tensor*> reverseAxes(MatchContext& cx, const Tensor* tensor) {
  return keep(cx, kernels::reverseAxes(*tensor, limitsOf(cx)), tensor->isLoose());
}

std::optional<const Tensor*> broadcastTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> shape) {
  return keep(cx, kernels::broadcastTo(*tensor, shape.array(), limitsOf(cx)), tensor->isLoose());
}

std::optional<const Tensor*> takeTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> indices,
                                        int64_t axis) {
  return keep(cx, kernels::gather(*tensor, *tensorFromInts(cx, indices), axis, limitsOf(cx)),
              tensor->isLoose());
}

std::optional<const Tensor*> sliceAxis(MatchContext& cx, const Tensor* tensor, int64_t axis,
                                       Opt<int64_t> start, Opt<int64_t> stop, int64_t step) {
  if (step == 0 || static_cast<size_t>(axis) >= tensor->rank())
    return std::nullopt;
  const int64_t size = tensor->shape()[axis];
  const Places places = placesOfSlice(cx, size, start, stop, step);
  if (step == 1 && std::cmp_equal(places.count, size))
    return tensor;
  llvm::SmallVector<kernels::Run, 4> runs = kernels::wholeAxes(*tensor);
  // A step that is never taken may be too large to scale by the axis's stride.
  runs[axis] = {places.start, places.count, places.count > 1 ? step : 1};
  return keep(cx, kernels::slice(*tensor, runs, limitsOf(cx)), tensor->isLoose());
}

std::optional<const Tensor*> concatTensors(MatchContext& cx, List<const Tensor*> tensors, int64_t axis) {
  const std::optional<std::vector<Tensor>> parts = inOneDType(cx, tensors.array());
  if (!parts || parts->empty())
    return std::nullopt;
  return keep(cx, kernels::concat(*parts, axis, limitsOf(cx)), allLoose(*parts));
}

std::optional<const Tensor*> selectTensors(MatchContext& cx, const Tensor* condition, const Tensor* ifTrue,
                                           const Tensor* ifFalse) {
  const std::optional<std::vector<Tensor>> choices = inOneDType(cx, {ifTrue, ifFalse});
  if (!choices)
    return std::nullopt;
  return keep(cx, kernels::select(*condition, choices->front(), choices->back(), limitsOf(cx)),
              allLoose(*choices));
}

std::optional<bool> allElements(MatchContext& cx, const Tensor* tensor) {
  return allHaveTruth(cx, *tensor, true);
}

std::optional<bool> anyElement(MatchContext& cx, const Tensor* tensor) {
  const std::optional<bool> none = allHaveTruth(cx, *tensor, false);
  return none ? std::optional(!*none) : std::nullopt;
}

std::optional<List<int64_t>> tensorInts(MatchContext& cx, const Tensor* tensor) {
  return cx.admits(&Limits::list, tensor->elementCount()) ? kernels::toInts(*tensor, cx.scratch())
                                                          : std::nullopt;
}

std::optional<List<double>> tensorFloats(MatchContext& cx, const Tensor* tensor) {
  return cx.admits(&Limits::list, tensor->elementCount()) ? kernels::toFloats(*tensor, cx.scratch())
                                                          : std::nullopt;
}

std::optional<bool> boolItem(const Tensor* tensor) {
  const std::optional<int64_t> item = tensor->elementCount() == 1 ? kernels::intAt(*tensor, 0) : std::nullopt;
  return item == 0 || item == 1 ? std::optional(item == 1) : std::nullopt;
}

const Tensor* tensorFromInt(MatchContext& cx, int64_t value) { return cx.keep(kernels::fromInts({}, value)); }

const Tensor* tensorFromFloat(MatchContext& cx, double value) {
  return cx.keep(kernels::fromFloats({}, value));
}

const Tensor* tensorFromBool(MatchContext& cx, bool value) { return cx.keep(kernels::fromBools({}, value)); }

const Tensor* tensorFromInts(MatchContext& cx, List<int64_t> values) {
  return cx.keep(kernels::fromInts(static_cast<int64_t>(values.size()), values.array()));
}

const Tensor* tensorFromFloats(MatchContext& cx, List<double> values) {
  return cx.keep(kernels::fromFloats(static_cast<int64_t>(values.size()), values.array()));
}

const Tensor* tensorFromBools(MatchContext& cx, List<bool> values) {
  return cx.keep(kernels::fromBools(static_cast<int64_t>(values.size()),
                                    llvm::SmallVector<bool>(values.begin(), values.end())));
}

} // namespace rulec::builtins
