// Ops that reshape, rearrange and index.
#include "runtime/kernels/movement.h"
#include "runtime/dialects/onnx/evaluate/call.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/indexing.h"
#include "runtime/kernels/ops.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

namespace rulec::onnx_format {
namespace {

namespace ops = kernels::ops;
using kernels::Ints;
using kernels::Shape;

MaybeTensor reshape(Call& call) {
  Shape shape(call.integers("shape"));
  if (!call.flag("allowzero"))
    for (auto [extent, original] : llvm::zip(shape, call[0].shape()))
      if (extent == 0)
        extent = original;
  const bool copiesMissingAxis = shape.size() > call[0].rank() && !call.flag("allowzero") &&
                                 llvm::is_contained(Ints(shape).drop_front(call[0].rank()), 0);
  return copiesMissingAxis ? std::nullopt : kernels::reshape(call[0], shape);
}

MaybeTensor flatten(Call& call) {
  const Ints shape = call[0].shape();
  const auto rank = static_cast<int64_t>(shape.size());
  const int64_t given = call.integer("axis");
  const std::optional<int64_t> axis = given == rank ? given : kernels::resolveIndex(given, rank);
  if (!axis)
    return std::nullopt;
  return call[0].withShape(
      {kernels::product(shape.take_front(*axis)), kernels::product(shape.drop_front(*axis))});
}

/// Stands in a shape for an axis that is yet to be dropped or filled in.
constexpr int64_t placeholder = -1;

MaybeTensor squeeze(Call& call) {
  Shape shape(call[0].shape());
  const std::optional<Shape> axes = kernels::resolveAxes(call.integers("axes"), shape.size());
  // Runtimes differ on whether an empty list of axes means all or none.
  if (!axes || (axes->empty() && call.has("axes") && llvm::is_contained(shape, 1)))
    return std::nullopt;
  for (const int64_t axis : *axes)
    if (std::exchange(shape[axis], placeholder) != 1)
      return std::nullopt;
  llvm::erase(shape, axes->empty() ? 1 : placeholder);
  return call[0].withShape(shape);
}

MaybeTensor unsqueeze(Call& call) {
  const Ints given = call.integers("axes");
  Shape shape(call[0].rank() + given.size(), placeholder);
  const std::optional<Shape> axes = kernels::resolveAxes(given, shape.size());
  if (!axes || !call.has("axes"))
    return std::nullopt;
  for (const int64_t axis : *axes)
    shape[axis] = 1;
  const int64_t* original = call[0].shape().begin();
  for (int64_t& extent : shape)
    if (extent == placeholder)
      extent = *original++;
  return call[0].withShape(shape);
}

MaybeTensor transpose(Call& call) {
  return call.has("perm") ? kernels::transpose(call[0], call.integers("perm"), call.limits())
                          : kernels::reverseAxes(call[0], call.limits());
}

/// Cuts the axes into `pieces`, permutes those, and joins them to `shape`.
MaybeTensor rearrange(Call& call, Ints pieces, Ints perm, Ints shape) {
  MaybeTensor result = kernels::reshape(call[0], pieces);
  if (result)
    result = kernels::transpose(*result, perm, call.limits());
  return result ? kernels::reshape(*result, shape) : std::nullopt;
}

/// Nothing unless the operand is an image that has elements, so that no product of sizes overflows.
std::optional<int64_t> blockSizeOf(Call& call) {
  const int64_t size = call.integer("blocksize");
  const bool isValid = call[0].rank() == 4 && call[0].elementCount() > 0 && size > 0 && size <= INT16_MAX;
  return isValid ? std::optional(size) : std::nullopt;
}

MaybeTensor depthToSpace(Call& call) {
  const std::optional<int64_t> block = blockSizeOf(call);
  if (!block)
    return std::nullopt;
  const Ints in = call[0].shape();
  const int64_t depth = in[1] / (*block * *block);
  const Shape out{in[0], depth, in[2] * *block, in[3] * *block};
  const llvm::StringRef mode = call.text("mode", "DCR");
  if (mode == "DCR")
    return rearrange(call, {in[0], *block, *block, depth, in[2], in[3]}, {0, 3, 4, 1, 5, 2}, out);
  return mode == "CRD"
             ? rearrange(call, {in[0], depth, *block, *block, in[2], in[3]}, {0, 1, 4, 2, 5, 3}, out)
             : std::nullopt;
}

MaybeTensor spaceToDepth(Call& call) {
  const std::optional<int64_t> block = blockSizeOf(call);
  if (!block)
    return std::nullopt;
  const Ints in = call[0].shape();
  const int64_t height = in[2] / *block;
  const int64_t width = in[3] / *block;
  return rearrange(call, {in[0], in[1], height, *block, width, *block}, {0, 3, 5, 1, 2, 4},
                   {in[0], in[1] * *block * *block, height, width});
}

MaybeTensor expand(Call& call) {
  const std::optional<Shape> shape = kernels::broadcastShapes(call[0].shape(), call.integers("shape"));
  return shape ? kernels::broadcastTo(call[0], *shape, call.limits()) : std::nullopt;
}

std::optional<kernels::Run> sliceRun(int64_t start, int64_t end, int64_t step, int64_t extent) {
  // ONNX Runtime reads the largest integers as "to the end" in either direction, unlike the specification.
  if (step == 0 || (step < 0 && (end == INT32_MAX || end == INT64_MAX)))
    return std::nullopt;
  if (extent == 0)
    return kernels::Run{0, 0};
  const int64_t shift = step < 0 ? -1 : 0;
  start = std::clamp<int64_t>(start < 0 ? start + extent : start, 0, extent + shift);
  end = std::clamp<int64_t>(end < 0 ? end + extent : end, shift, extent + shift);
  return kernels::Run{
      start, static_cast<size_t>(std::max<int64_t>(llvm::divideCeilSigned(end - start, step), 0)), step};
}

MaybeTensor slice(Call& call) {
  const Ints starts = call.integers("starts");
  const Ints ends = call.integers("ends");
  const Shape steps = call.has("steps") ? Shape(call.integers("steps")) : Shape(starts.size(), 1);
  const std::optional<Shape> axes = kernels::resolveAxes(
      call.has("axes") ? Shape(call.integers("axes")) : kernels::axesFrom(0, starts.size()), call[0].rank());
  if (!axes || !llvm::all_equal({starts.size(), ends.size(), steps.size(), axes->size()}))
    return std::nullopt;

  auto runs = kernels::wholeAxes(call[0]);
  for (const auto [i, axis] : llvm::enumerate(*axes)) {
    const std::optional<kernels::Run> run = sliceRun(starts[i], ends[i], steps[i], call[0].shape()[axis]);
    if (!run)
      return std::nullopt;
    runs[axis] = *run;
  }
  return kernels::slice(call[0], runs, call.limits());
}

std::optional<Shape> splitSizes(Call& call, int64_t extent) {
  const auto count = static_cast<int64_t>(call.node().results().size());
  if (call.has("split"))
    return call.has("num_outputs") ? std::nullopt : std::optional(Shape(call.integers("split")));
  if (!call.has("num_outputs"))
    return Shape(count, extent / count);
  Shape sizes(count, llvm::divideCeilSigned(extent, count));
  sizes.back() = extent - (count - 1) * sizes.front();
  return call.integer("num_outputs") == count && sizes.back() > 0 ? std::optional(sizes) : std::nullopt;
}

MaybeTensor padValue(Call& call) {
  if (call.version() < 11)
    return kernels::storeAs(kernels::fromFloats({}, call.real("value")), call[0].dtype());
  const Tensor* value = call.optionalOperand(2);
  return value ? *value : kernels::zeroOf(call[0].dtype());
}

MaybeTensor pad(Call& call) {
  using kernels::PadMode;
  const auto mode = llvm::StringSwitch<std::optional<PadMode>>(call.text("mode", "constant"))
                        .Case("constant", PadMode::Constant)
                        .Case("edge", PadMode::Edge)
                        .Case("reflect", PadMode::Reflect)
                        .Case("wrap", PadMode::Wrap)
                        .Default(std::nullopt);
  const size_t rank = call[0].rank();
  const Ints pads = call.integers("pads");
  const std::optional<Shape> axes =
      call.has("axes") ? kernels::resolveAxes(call.integers("axes"), rank) : kernels::axesFrom(0, rank);
  const MaybeTensor value = padValue(call);
  if (!mode || !axes || pads.size() != 2 * axes->size() || !value)
    return std::nullopt;

  Shape before(rank), after(rank);
  for (const auto [i, axis] : llvm::enumerate(*axes)) {
    before[axis] = pads[i];
    after[axis] = pads[axes->size() + i];
    // Runtimes differ on copies from a cropped axis, and on going round an axis more than once.
    const auto [least, most] = std::minmax(before[axis], after[axis]);
    const int64_t extent = call[0].shape()[axis];
    if (mode != PadMode::Constant && (least < 0 || (mode != PadMode::Edge && most > 0 && most >= extent)))
      return std::nullopt;
  }
  return kernels::pad(call[0], before, after, *mode, *value, call.limits());
}

MaybeTensor gatherSelection(Call& call, const std::optional<kernels::Selection>& selection) {
  return selection ? kernels::gather(call[0], *selection, call.limits()) : std::nullopt;
}

MaybeTensor scatterSelection(Call& call, const std::optional<kernels::Selection>& selection) {
  const llvm::StringRef reduction = call.text("reduction", "none");
  const auto* combine = llvm::StringSwitch<const kernels::BinaryOp*>(reduction)
                            .Case("add", &ops::add)
                            .Case("mul", &ops::multiply)
                            .Case("min", &ops::minimum)
                            .Case("max", &ops::maximum)
                            .Default(nullptr);
  if (!selection || (!combine && reduction != "none"))
    return std::nullopt;
  return kernels::scatter(call[0], *selection, call[2], combine, call.limits());
}

std::optional<kernels::Selection> alongAxis(Call& call) {
  return kernels::selectAlongAxis(call[0], call[1], call.integer("axis"));
}

std::optional<kernels::Selection> byCoordinates(Call& call) {
  return kernels::selectByCoordinates(call[0], call[1], call.integer("batch_dims", 0));
}

MaybeTensor nonZero(Call& call) {
  // Runtimes differ on how many rows a scalar gives.
  return call[0].rank() == 0 ? std::nullopt : kernels::nonZero(call[0], call.limits());
}

constexpr Kernel movementTable[] = {
    {"Identity", [](Call& call) { return MaybeTensor(call[0]); }},
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"DepthToSpace", depthToSpace},
    {"SpaceToDepth", spaceToDepth},
    {"Expand", expand},
    {"Tile", [](Call& call) { return kernels::tile(call[0], call.integers("repeats"), call.limits()); }},
    {"Concat",
     [](Call& call) { return kernels::concat(call.operands(), call.integer("axis"), call.limits()); }},
    {"Slice", slice},
    {"Pad", pad},
    {"Gather",
     [](Call& call) { return kernels::gather(call[0], call[1], call.integer("axis"), call.limits()); }},
    {"GatherElements", [](Call& call) { return gatherSelection(call, alongAxis(call)); }},
    {"GatherND", [](Call& call) { return gatherSelection(call, byCoordinates(call)); }},
    {"Scatter", [](Call& call) { return scatterSelection(call, alongAxis(call)); }},
    {"ScatterElements", [](Call& call) { return scatterSelection(call, alongAxis(call)); }, Accepts::NoNaN},
    {"ScatterND", [](Call& call) { return scatterSelection(call, byCoordinates(call)); }, Accepts::NoNaN},
    {"NonZero", nonZero},
};

} // namespace

std::optional<std::vector<Tensor>> split(Call& call) {
  const std::optional<int64_t> axis = kernels::resolveIndex(call.integer("axis"), call[0].rank());
  const std::optional<Shape> sizes = axis ? splitSizes(call, call[0].shape()[*axis]) : std::nullopt;
  if (!sizes || sizes->size() != call.node().results().size() ||
      call[0].bytes().size() > call.limits().maxBytes)
    return std::nullopt;

  std::vector<Tensor> parts;
  auto runs = kernels::wholeAxes(call[0]);
  int64_t start = 0;
  for (const int64_t size : *sizes) {
    runs[*axis] = {start, static_cast<size_t>(size)};
    MaybeTensor part = kernels::slice(call[0], runs, call.limits());
    if (!part)
      return std::nullopt;
    parts.push_back(std::move(*part));
    start += size;
  }
  return start == call[0].shape()[*axis] ? std::optional(std::move(parts)) : std::nullopt;
}

llvm::ArrayRef<Kernel> movementKernels() { return movementTable; }

} // namespace rulec::onnx_format
