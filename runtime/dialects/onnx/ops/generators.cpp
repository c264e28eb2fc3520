// Ops that make a tensor from shapes and positions.
#include "runtime/dialects/onnx/evaluate/call.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"
#include "runtime/kernels/ops.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace rulec::onnx_format {
namespace {

namespace ops = kernels::ops;
using kernels::Ints;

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

MaybeTensor iota(int64_t start, int64_t count, const kernels::Limits& limits) {
  return progression<int64_t>(DType::I64, start, 1, count, limits);
}

MaybeTensor shape(Call& call) {
  const auto rank = static_cast<int64_t>(call[0].rank());
  const auto clamp = [rank](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = clamp(call.integer("start", 0));
  const int64_t count = std::max<int64_t>(clamp(call.integer("end", rank)) - start, 0);
  return kernels::fromInts(count, call[0].shape().slice(start, count));
}

MaybeTensor size(Call& call) { return kernels::fromInts({}, static_cast<int64_t>(call[0].elementCount())); }

MaybeTensor constantOfShape(Call& call) {
  const Tensor* given = call.tensor("value");
  const Tensor value = given ? *given : *kernels::zeroOf(DType::F32);
  if (value.elementCount() != 1)
    return std::nullopt;
  return kernels::broadcastTo(value.withShape({}), call.integers("input"), call.limits());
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

MaybeTensor range(Call& call) {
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

MaybeTensor eyeLike(Call& call) {
  if (call[0].rank() != 2)
    return std::nullopt;
  const DType dtype = call.has("dtype") ? call.dtype("dtype") : call[0].dtype();
  MaybeTensor eye = diagonalMask(ops::equal, call[0].shape(), call.integer("k"), call.scratchLimits());
  if (eye)
    eye = kernels::broadcastTo(*eye, call[0].shape(), call.limits());
  return eye ? kernels::cast(*eye, dtype, kernels::Conversion::Exact, call.limits()) : std::nullopt;
}

MaybeTensor trilu(Call& call) {
  if (call[0].rank() < 2)
    return std::nullopt;
  const MaybeTensor kept = diagonalMask(call.flag("upper", true) ? ops::greaterEqual : ops::lessEqual,
                                        call[0].shape(), call.integer("k", 0), call.scratchLimits());
  const MaybeTensor zero = kernels::zeroOf(call[0].dtype());
  return kept && zero ? kernels::select(*kept, call[0], *zero, call.limits()) : std::nullopt;
}

MaybeTensor oneHot(Call& call) {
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

constexpr Kernel generatorTable[] = {
    {"Shape", shape},   {"Size", size},       {"ConstantOfShape", constantOfShape},
    {"Range", range},   {"EyeLike", eyeLike}, {"Trilu", trilu},
    {"OneHot", oneHot},
};

} // namespace

llvm::ArrayRef<Kernel> generatorKernels() { return generatorTable; }

} // namespace rulec::onnx_format
