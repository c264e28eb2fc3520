// Ops that cut a tensor along its axes, or join several.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/ir/geometry.h"
#include "runtime/kernels/movement.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

// Slice

Default sliceAxes(const Node& node, Arena& arena) {
  return firstAxes(lengthOf(node, "starts", arena), arena);
}

Default sliceSteps(const Node& node, Arena& arena) {
  return repeated(1, lengthOf(node, "starts", arena), arena);
}

/// Going backwards, ONNX Runtime reads the largest integers as "to the front", and ONNX as "to the back".
bool isDisputedEnd(int64_t end, int64_t step) { return step < 0 && (end == INT32_MAX || end == INT64_MAX); }

geometry::Span spanOfSlice(Dim size, Dim start, Dim end, int64_t step, DimTable& dims) {
  if (end.isNumber() ? isDisputedEnd(end.value(), step) : step < 0)
    return {};
  return geometry::sliceAxis(size, {start, end, step, geometry::EarlyStart::TakesFirst}, dims);
}

bool inferSlice(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Axes> axes = input ? site.axes(input->size()) : std::nullopt;
  if (!axes)
    return false;
  const auto listOrUnknown = [&](llvm::StringRef name) {
    return site.list(name).value_or(Dims(axes->size()));
  };
  const Dims starts = listOrUnknown("starts");
  const Dims ends = listOrUnknown("ends");
  const Dims steps = site.has("steps") ? listOrUnknown("steps") : Dims(axes->size(), Dim::number(1));
  if (!llvm::all_equal({axes->size(), starts.size(), ends.size(), steps.size()}) ||
      llvm::is_contained(steps, zero))
    return false;

  std::optional<Dims> data = site.someElements();
  Numbers strides = data ? stridesOf(*input) : Numbers();
  int64_t offset = 0;
  Dims result = *input;
  for (const auto [axis, start, end, step] : llvm::zip_equal(*axes, starts, ends, steps)) {
    const geometry::Span span =
        step.isNumber() ? spanOfSlice(result[axis], start, end, step.value(), site.dims) : geometry::Span();
    result[axis] = span.length;
    if (!data || !span.start.isNumber() || !span.length.isNumber()) {
      data.reset();
      continue;
    }
    offset += span.start.value() * strides[axis];
    strides[axis] *= span.length.value() > 1 ? step.value() : 0;
  }
  return site.yield(result, data ? viewOf(*data, result, offset, strides) : std::nullopt);
}

/// Before opset 11, ONNX keeps a symbol on a sliced axis and overlooks negative axes.
void correctSlice(Site& site) {
  const std::optional<List<int64_t>> axes = site.constants("axes");
  const std::optional<List<int64_t>> steps = site.constants("steps");
  const std::optional<List<int64_t>> ends = site.constants("ends");
  if (!axes || !steps || !ends)
    return forgetSizes(site);
  for (const auto [axis, step, end] : llvm::zip(axes->array(), steps->array(), ends->array())) {
    const std::optional<size_t> sliced = axisIndex(axis, site.types.front().shape.size());
    const bool isDisputed = (axis < 0 && site.version() < 11) || isDisputedEnd(end, step);
    forgetSizesWhere(
        site, [&](size_t index, Dim size) { return index == sliced && (isDisputed || size.isExpression()); });
  }
}

MaybeTensor computeSlice(Call& call) {
  const Ints starts = call.integers("starts");
  const Ints ends = call.integers("ends");
  const Shape steps = call.has("steps") ? Shape(call.integers("steps")) : Shape(starts.size(), 1);
  const std::optional<Shape> axes = kernels::resolveAxes(
      call.has("axes") ? Shape(call.integers("axes")) : kernels::axesFrom(0, starts.size()), call[0].rank());
  if (!axes || !llvm::all_equal({starts.size(), ends.size(), steps.size(), axes->size()}))
    return std::nullopt;

  auto runs = kernels::wholeAxes(call[0]);
  for (const auto [i, axis] : llvm::enumerate(*axes)) {
    const auto [start, length] =
        spanOfSlice(Dim::number(call[0].shape()[axis]), geometry::sliceBound(starts[i]),
                    geometry::sliceBound(ends[i]), steps[i], call.dims());
    if (!length.isNumber())
      return std::nullopt;
    runs[axis] = {start.value(), static_cast<size_t>(length.value()), steps[i]};
  }
  return kernels::slice(call[0], runs, call.limits());
}

// Split

/// The size of each part, if the axis divides evenly. Versions of Split disagree on other cases.
std::optional<int64_t> evenPart(const Node& node, Arena& arena) {
  const std::optional<List<Dim>> shape = shapeOf(node, 0);
  const Count axis = shape ? axisIndex(intOf(node, "axis", arena), shape->size()) : std::nullopt;
  if (!axis || !(*shape)[*axis].isNumber())
    return std::nullopt;
  const Dim part =
      geometry::equalPart((*shape)[*axis], std::ssize(node.results()), node.graph()->model().dims());
  return part.isNumber() ? std::optional(part.value()) : std::nullopt;
}

Default evenSplit(const Node& node, Arena& arena) {
  const std::optional<int64_t> part = evenPart(node, arena);
  return part ? repeated(*part, node.results().size(), arena) : std::nullopt;
}

Default evenPartCount(const Node& node, Arena& arena) {
  const bool isEven = !gives(node, "split") && evenPart(node, arena);
  return isEven ? Default(toWord<int64_t>(node.results().size())) : std::nullopt;
}

llvm::Error checkSplit(Site& site) {
  if (site.has("num_outputs") && site.integer("num_outputs") != std::ssize(site.types))
    return failure("'num_outputs' must be the number of results, {}", site.types.size());
  return llvm::Error::success();
}

/// A Split lists its parts or, from opset 18, counts them. Only earlier ones may do neither.
std::optional<Dims> partsOfSplit(const Node& node, Dim size, const std::optional<Dims>& listed) {
  DimTable& dims = node.graph()->model().dims();
  const int64_t count = std::ssize(node.results());
  if (gives(node, "split"))
    return listed && std::ssize(*listed) == count && !gives(node, "num_outputs") ? listed : std::nullopt;
  if (Arena arena; gives(node, "num_outputs"))
    return intOf(node, "num_outputs", arena) == count
               ? std::optional(geometry::roundedUpParts(size, count, dims))
               : std::nullopt;
  const Dim part = geometry::equalPart(size, count, dims);
  if (node.schema->sinceOpset >= 18 || (size.isNumber() && part.isUnknown()))
    return std::nullopt;
  return Dims(count, part);
}

bool inferSplit(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<size_t> axis = input ? site.axis(input->size()) : std::nullopt;
  if (!axis)
    return false;
  const std::optional<Dims> parts = partsOfSplit(site.node, (*input)[*axis], site.list("split"));
  const auto spans = parts ? geometry::splitAxis((*input)[*axis], *parts, site.dims) : std::nullopt;
  if (!spans)
    return false;

  const bool arePlaced = site.dims.add(spans->back().start, spans->back().length).isNumber();
  const std::optional<Dims> data = arePlaced ? site.someElements() : std::nullopt;
  const Numbers strides = data ? stridesOf(*input) : Numbers();
  Dims result = *input;
  for (const auto [position, span] : llvm::enumerate(*spans)) {
    result[*axis] = span.length;
    const bool isPlaced = data && span.start.isNumber();
    site.yield(result,
               isPlaced ? viewOf(*data, result, span.start.value() * strides[*axis], strides) : std::nullopt,
               position);
  }
  return true;
}

MaybeTensors computeSplit(Call& call) {
  const std::optional<size_t> axis = axisIndex(call.integer("axis"), call[0].rank());
  if (!axis || call[0].bytes().size() > call.limits().maxBytes)
    return std::nullopt;
  const Dim size = Dim::number(call[0].shape()[*axis]);
  const std::optional<Dims> parts = partsOfSplit(call.node(), size, geometry::asDims(call.integers("split")));
  const auto spans = parts ? geometry::splitAxis(size, *parts, call.dims()) : std::nullopt;
  // ONNX Runtime refuses a count that leaves the last part empty.
  if (!spans || llvm::is_contained(*parts, Dim()) || (call.has("num_outputs") && parts->back() == zero))
    return std::nullopt;

  std::vector<Tensor> results;
  auto runs = kernels::wholeAxes(call[0]);
  for (const auto [start, length] : *spans) {
    runs[*axis] = {start.value(), static_cast<size_t>(length.value())};
    MaybeTensor part = kernels::slice(call[0], runs, call.limits());
    if (!part)
      return std::nullopt;
    results.push_back(std::move(*part));
  }
  return results;
}

// Concat

std::optional<Dims> joinedElements(const Site& site, const Dims& result, size_t axis) {
  if (smallCount(result).value_or(0) == 0)
    return std::nullopt;
  const size_t blockCount = *smallCount(llvm::ArrayRef(result).take_front(axis));
  Dims elements;
  for (size_t block = 0; block < blockCount; ++block) {
    for (size_t operand = 0; operand < site.node.operands().size(); ++operand) {
      const std::optional<Dims> part = site.elements(operand);
      if (!part)
        return std::nullopt;
      const size_t length = part->size() / blockCount;
      llvm::append_range(elements, llvm::ArrayRef(*part).slice(block * length, length));
    }
  }
  return elements;
}

/// ONNX Runtime does not look at the other sizes of an empty operand, so only one that adds to the joined
/// axis has to agree with the rest.
bool inferConcat(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<size_t> joined = result ? site.axis(result->size()) : std::nullopt;
  if (!joined)
    return false;
  for (size_t operand = 1; operand < site.node.operands().size(); ++operand) {
    const std::optional<Dims> part = site.shape(operand);
    if (!part || part->size() != result->size())
      return false;
    const bool earlierCount = site.isPositive((*result)[*joined]);
    const bool partCounts = site.isPositive((*part)[*joined]);
    for (auto [axis, size, other] : llvm::enumerate(*result, *part)) {
      if (axis == *joined) {
        size = site.dims.add(size, other);
        continue;
      }
      if (size.isNumber() && other.isNumber() && size != other)
        return false;
      if (earlierCount && partCounts)
        site.requireEqual(size, other);
      const bool isBetter = earlierCount == partCounts
                                ? site.dims.isAnonymous(size) && !site.dims.isAnonymous(other)
                                : partCounts && !other.isUnknown();
      if (other.isNumber() || size.isUnknown() || (isBetter && !size.isNumber()))
        size = other;
    }
  }
  return site.yield(*result, joinedElements(site, *result, *joined));
}

MaybeTensor computeConcat(Call& call) {
  return kernels::concat(call.operands(), call.integer("axis"), call.limits());
}

} // namespace

llvm::ArrayRef<OpRecord> slicingOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Slice",
       .traits = movesData,
       .parameters = {note("starts ends", Kind::Ints), note("axes", Kind::Ints).defaultsTo(sliceAxes),
                      note("steps", Kind::Ints).defaultsTo(sliceSteps)},
       .infer = inferSlice,
       .correct = correctSlice,
       .compute = computeSlice},
      {.ops = "Split",
       .traits = movesData,
       .parameters = {note("split", Kind::Ints).defaultsTo(evenSplit),
                      note("num_outputs", Kind::Int).defaultsTo(evenPartCount)},
       .check = checkSplit,
       .infer = inferSplit,
       .correct = correctOldAxes,
       .computeAll = computeSplit},
      {.ops = "Concat", .traits = movesData, .infer = inferConcat, .compute = computeConcat},
  };
  return records;
}

} // namespace rulec::onnx_format
