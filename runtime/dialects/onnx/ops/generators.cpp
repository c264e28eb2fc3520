// Ops whose elements follow from their positions.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"
#include "runtime/support/error.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace rulec::onnx_format {
namespace {

// Range

bool inferRange(Site& site) {
  const auto scalar = [&](size_t operand) {
    const std::optional<Dims> elements = site.elements(operand);
    return elements && site.shape(operand)->empty() ? elements->front() : Dim();
  };
  const Dim start = scalar(0);
  const Dim limit = scalar(1);
  const Dim step = scalar(2);
  if (!step.isNumber() || step == zero || step.value() == INT64_MIN || start.isUnknown() || limit.isUnknown())
    return false;
  const Dim distance = step.value() > 0 ? site.dims.subtract(limit, start) : site.dims.subtract(start, limit);
  const Dim length = site.dims.max(site.dims.ceilDivide(distance, std::abs(step.value())), zero);
  Dims elements(smallCount(length).value_or(0));
  for (size_t i = 0; i < elements.size(); ++i)
    elements[i] = i == 0 ? start : site.dims.add(elements[i - 1], step);
  return site.yield(length, elements);
}

/// The length of a range of floats depends on the precision in which it is worked out.
void correctRange(Site& site) {
  if (!isInteger(site.types.front().dtype))
    forgetSizes(site);
}

/// `count` numbers from `start` on, each the one before plus `step`, rounded to `dtype`.
template <typename Number>
MaybeTensor progression(DType dtype, Number start, Number step, int64_t count,
                        const kernels::Limits& limits) {
  std::optional<kernels::Writer> writer = kernels::Writer::create(dtype, count, limits);
  if (!writer)
    return std::nullopt;
  for (Number value = start; writer->remaining() > 0;) {
    if (!writer->put(llvm::ArrayRef(value)))
      return std::nullopt;
    if (writer->remaining() > 0)
      value += step;
    if constexpr (std::is_floating_point_v<Number>)
      value = kernels::roundTo(value, dtype);
  }
  return writer->finish();
}

MaybeTensor integerRange(Call& call) {
  const int64_t start = call.integer("start");
  const int64_t delta = call.integer("delta");
  int64_t span = 0;
  if (delta == 0 || llvm::SubOverflow(call.integer("limit"), start, span) || span == INT64_MIN)
    return std::nullopt;
  const int64_t count = std::max<int64_t>(llvm::divideCeilSigned(span, delta), 0);
  return progression(call[0].dtype(), start, delta, count, call.limits());
}

MaybeTensor computeRange(Call& call) {
  const DType dtype = call[0].dtype();
  if (isInteger(dtype))
    return integerRange(call);
  const double start = call.real("start");
  const double span = call.real("limit") - start;
  const double delta = call.real("delta");
  // The count must not depend on the precision in which it is worked out.
  const double count = std::ceil(span / delta);
  if (bitWidth(dtype) < 32 || count != std::ceil(kernels::roundTo(span, dtype) / delta) ||
      std::abs(count) > 0x1p53)
    return std::nullopt;
  return progression(dtype, start, delta, std::max<int64_t>(static_cast<int64_t>(count), 0), call.limits());
}

// EyeLike and Trilu

MaybeTensor iota(int64_t start, int64_t count, const kernels::Limits& limits) {
  return progression<int64_t>(DType::I64, start, 1, count, limits);
}

/// For each place in the last two axes of `shape`, how its column compares with its row plus `offset`.
MaybeTensor diagonalMask(const kernels::BinaryOp& comparison, Ints shape, int64_t offset,
                         const kernels::Limits& limits) {
  if (llvm::is_contained(shape, 0))
    return kernels::zeroOf(DType::Bool);
  const int64_t rowCount = shape[shape.size() - 2];
  const MaybeTensor columns = iota(0, shape.back(), limits);
  const MaybeTensor rows = iota(std::clamp(offset, -rowCount, shape.back()), rowCount, limits);
  if (!columns || !rows)
    return std::nullopt;
  return kernels::apply(comparison, *columns, rows->withShape({rowCount, 1}), DType::Bool, limits);
}

MaybeTensor computeEyeLike(Call& call) {
  if (call[0].rank() != 2)
    return std::nullopt;
  const DType dtype = call.has("dtype") ? call.dtype("dtype") : call[0].dtype();
  MaybeTensor eye = diagonalMask(ops::equal, call[0].shape(), call.integer("k"), call.scratchLimits());
  if (eye)
    eye = kernels::broadcastTo(*eye, call[0].shape(), call.limits());
  return eye ? kernels::cast(*eye, dtype, kernels::Conversion::Exact, call.limits()) : std::nullopt;
}

MaybeTensor computeTrilu(Call& call) {
  if (call[0].rank() < 2)
    return std::nullopt;
  const MaybeTensor kept = diagonalMask(call.flag("upper") ? ops::greaterEqual : ops::lessEqual,
                                        call[0].shape(), call.integer("k"), call.scratchLimits());
  const MaybeTensor zero = kernels::zeroOf(call[0].dtype());
  return kept && zero ? kernels::select(*kept, call[0], *zero, call.limits()) : std::nullopt;
}

// OneHot

llvm::Error checkOneHot(Site& site) {
  const Tensor* depth = site.node.operand(1)->constant;
  return depth && depth->elementCount() != 1 ? failure("'depth' must have one element")
                                             : llvm::Error::success();
}

MaybeTensor computeOneHot(Call& call) {
  const Tensor& values = call[2];
  const int64_t depth = call.integer("depth");
  const std::optional<int64_t> axis = kernels::resolveIndex(call.integer("axis"), call[0].rank() + 1);
  const MaybeTensor indices = kernels::storeAs(call[0], DType::I64);
  if (depth <= 0 || !axis || !indices || values.rank() != 1 || values.elementCount() != 2)
    return std::nullopt;
  const Ints outer = indices->shape().take_front(*axis);
  const Ints inner = indices->shape().drop_front(*axis);
  std::optional<kernels::Writer> writer =
      kernels::Writer::create(values.dtype(), kernels::joined(outer, depth, inner), call.limits());
  if (!writer)
    return std::nullopt;

  writer->copy(values, {0, writer->remaining(), 0});
  const int64_t stride = kernels::product(inner);
  for (int64_t i = 0, count = kernels::product(indices->shape()); i < count; ++i) {
    const int64_t index = *kernels::intAt(*indices, i);
    // Before version 11 the specification ignores a negative index, but ONNX Runtime does not.
    if (index < 0 && call.version() < 11)
      return std::nullopt;
    if (const std::optional<int64_t> position = kernels::resolveIndex(index, depth)) {
      writer->seek((i / stride * depth + *position) * stride + i % stride);
      writer->copy(values, {1});
    }
  }
  return writer->finish();
}

} // namespace

llvm::ArrayRef<OpRecord> generatorOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Range",
       .parameters = {note("stash_type", Kind::DType).whereMissing(DType::F32)},
       .infer = inferRange,
       .correct = correctRange,
       .compute = computeRange,
       .influence = influence::jump},
      {.ops = "EyeLike", .traits = movesData, .compute = computeEyeLike, .influence = influence::lost},
      {.ops = "Trilu",
       .traits = movesData,
       .parameters = {note("k", Kind::Int).defaultsTo(0)},
       .compute = computeTrilu},
      {.ops = "OneHot",
       .traits = convertsData,
       .check = checkOneHot,
       .compute = computeOneHot,
       .isExact = always,
       .influence = positional<Jumps, Jumps, Carried>},
  };
  return records;
}

} // namespace rulec::onnx_format
