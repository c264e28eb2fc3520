// Ops whose operands' values decide which elements they pick.
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/indexing.h"
#include "runtime/kernels/reduction.h"

#include <numeric>

namespace rulec::onnx_format {
namespace {

using kernels::Extremum;

/// The kernels here take an int64 for each element.
constexpr size_t maxElements = size_t{1} << 24;

bool isManageable(const Tensor& tensor) {
  return tensor.elementCount() > 0 && tensor.elementCount() <= maxElements;
}

MaybeTensor computeCompress(Call& call) {
  const MaybeTensor kept =
      call[1].rank() == 1 ? kernels::nonZero(call[1], call.scratchLimits()) : std::nullopt;
  if (!kept)
    return std::nullopt;
  const Tensor data = call.has("axis") ? call[0] : call[0].withShape(kernels::product(call[0].shape()));
  return kernels::gather(data, kept->withShape(kept->shape().back()),
                         call.has("axis") ? call.integer("axis") : 0, call.limits());
}

MaybeTensor computeReverseSequence(Call& call) {
  const Ints shape = call[0].shape();
  const bool isBatchFirst = call.flag("time_axis");
  if (shape.size() < 2 || !isManageable(call[0]) || call.flag("batch_axis") == isBatchFirst ||
      call[1].shape() != Ints(shape[!isBatchFirst]))
    return std::nullopt;
  kernels::Selection selection{Shape(shape), static_cast<size_t>(kernels::product(shape.drop_front(2))), {}};
  for (int64_t i = 0; i < shape[0] * shape[1]; ++i) {
    int64_t place[] = {i / shape[1], i % shape[1]};
    const int64_t length = *kernels::intAt(call[1], place[!isBatchFirst]);
    if (length < 0 || length > shape[isBatchFirst])
      return std::nullopt;
    if (int64_t& time = place[isBatchFirst]; time < length)
      time = length - 1 - time;
    selection.starts.push_back((place[0] * shape[1] + place[1]) * static_cast<int64_t>(selection.sliceSize));
  }
  return kernels::gather(call[0], selection, call.limits());
}

MaybeTensor computeNonZero(Call& call) {
  // Runtimes differ on how many rows a scalar gives.
  return call[0].rank() == 0 ? std::nullopt : kernels::nonZero(call[0], call.limits());
}

constexpr ParameterNotes extremumParameters = {note("select_last_index", Kind::Int).whereMissing(0)};

template <Extremum first, Extremum last> MaybeTensor argExtremum(Call& call) {
  return kernels::findExtremum(call.flag("select_last_index") ? last : first, call[0], call.integer("axis"),
                               call.flag("keepdims"), call.limits());
}

MaybeTensor computeHardmax(Call& call) {
  const Ints shape = call[0].shape();
  const std::optional<int64_t> axis = kernels::resolveIndex(call.integer("axis"), call[0].rank());
  if (!axis || !isManageable(call[0]))
    return std::nullopt;
  // Before version 13 the op covers all later axes too.
  const int64_t length = call.version() < 13 ? kernels::product(shape.drop_front(*axis)) : shape[*axis];
  const int64_t outer = kernels::product(shape.take_front(*axis));
  const Tensor rows = call[0].withShape({outer, length, kernels::product(shape) / outer / length});
  std::vector<int64_t> places(length);
  std::iota(places.begin(), places.end(), 0);
  MaybeTensor result = kernels::findExtremum(Extremum::FirstMax, rows, 1, true, call.scratchLimits());
  if (result)
    result = kernels::apply(ops::equal, *result, kernels::fromInts({length, 1}, places), rows.dtype(),
                            call.limits());
  return result ? MaybeTensor(result->withShape(shape)) : std::nullopt;
}

MaybeTensors computeTopK(Call& call) {
  const Tensor& data = call[0];
  const std::optional<int64_t> axis = kernels::resolveIndex(call.integer("axis"), data.rank());
  const int64_t count = call.integer("K");
  Arena arena;
  const std::optional<List<double>> keys = isManageable(data) ? kernels::toFloats(data, arena) : std::nullopt;
  // The order of unsorted results is left open.
  if (!axis || !keys || count < 1 || count > data.shape()[*axis] || !call.flag("sorted"))
    return std::nullopt;

  const double sign = call.flag("largest") ? -1 : 1;
  const int64_t length = data.shape()[*axis];
  const int64_t stride = kernels::product(data.shape().drop_front(*axis + 1));
  Shape shape(data.shape());
  shape[*axis] = count;
  std::vector<int64_t> places(kernels::product(shape));
  std::vector<int64_t> order(length);
  for (int64_t line = 0; line < std::ssize(places) / count; ++line) {
    const int64_t outer = line / stride * stride;
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](int64_t i) { return sign * (*keys)[outer * length + i * stride + line % stride]; });
    for (int64_t i = 0; i < count; ++i)
      places[outer * count + i * stride + line % stride] = order[i];
  }
  const Tensor indices = kernels::fromInts(shape, places);
  const std::optional<kernels::Selection> selection = kernels::selectAlongAxis(data, indices, *axis);
  const MaybeTensor values = selection ? kernels::gather(data, *selection, call.limits()) : std::nullopt;
  return values ? std::optional(std::vector{*values, indices}) : std::nullopt;
}

} // namespace

llvm::ArrayRef<OpRecord> selectionOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Compress", .traits = movesData, .compute = computeCompress},
      {.ops = "ReverseSequence", .traits = movesData, .compute = computeReverseSequence},
      {.ops = "NonZero", .compute = computeNonZero, .influence = influence::jump},
      {.ops = "ArgMin",
       .parameters = extremumParameters,
       .compute = argExtremum<Extremum::FirstMin, Extremum::LastMin>,
       .influence = influence::jump},
      {.ops = "ArgMax",
       .parameters = extremumParameters,
       .compute = argExtremum<Extremum::FirstMax, Extremum::LastMax>,
       .influence = influence::jump},
      {.ops = "Hardmax", .compute = computeHardmax, .accepts = Accepts::NoNaN, .influence = influence::jump},
      {.ops = "TopK",
       .parameters = {note("K", Kind::Int).formerly("k").asOneElementVector(),
                      note("largest sorted", Kind::Int).whereMissing(1)},
       .computeAll = computeTopK,
       .accepts = Accepts::NoNaN,
       .isExact = always,
       .influence = influence::jump},
      {.ops = "Unique NonMaxSuppression", .influence = influence::jump},
  };
  return records;
}

} // namespace rulec::onnx_format
