// Plausible arguments for the ops that move data.
#include "tools/verify/guides/onnx/proposals.h"

namespace rulec::onnx_format {
namespace {

using namespace guides;

void reshape(Sketch& sketch) {
  Shape x = sketch.shape(0, 5);
  if (std::optional<Ints> target = sketch.settledInts("shape"); target && target->size() < 8) {
    for (int64_t& extent : *target)
      extent = extent > 0 && extent < 4096 ? extent : sketch.extent();
    x = regrouped(sketch, *target);
  }
  x = sketch.operand(0, x);
  Shape target = regrouped(sketch, x);
  const bool keepsZeros = sketch.ints("allowzero", sketch.between(0, 1)) == Ints{1};
  for (const auto [extent, old] : llvm::zip(target, x))
    if (extent == old && !keepsZeros && sketch.chance(30))
      extent = 0;
  if (!target.empty() && sketch.chance(40))
    target[sketch.between(0, std::ssize(target) - 1)] = -1;
  sketch.ints("shape", target);
}

void flatten(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch));
  sketch.ints("axis", sketch.between(-rank, rank));
}

void transpose(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1));
  sketch.ints("perm", drawPermutation(sketch, rank));
}

void squeeze(Sketch& sketch) { sketch.ints("axes", drawSqueezedAxes(sketch)); }

void unsqueeze(Sketch& sketch) {
  const int64_t count = sketch.oneOf({1, 1, 2, 3});
  const int64_t rank = std::ssize(firstOperand(sketch, 0, 4)) + count;
  Ints axes = shuffled(sketch, allAxes(rank));
  axes.truncate(count);
  for (int64_t& axis : axes)
    axis -= sketch.chance(30) ? rank : 0;
  sketch.ints("axes", axes);
}

void expand(Sketch& sketch) {
  const std::optional<Ints> settled = sketch.settledInts("shape");
  const Shape target = settled ? *settled : sketch.shape(0, 4);
  Shape larger = sketch.operand(0, sketch.broadcastable(target));
  for (int64_t& extent : larger)
    extent = extent == 1 && sketch.chance(50) ? sketch.extent() : extent;
  if (sketch.chance(30))
    larger.insert(larger.begin(), sketch.extent());
  sketch.ints("shape", sketch.chance(60) ? larger : sketch.broadcastable(larger));
}

void tile(Sketch& sketch) {
  Ints repeats = firstOperand(sketch, 1, 4);
  for (int64_t& count : repeats)
    count = sketch.oneOf({1, 1, 1, 1, 2, 2, 3});
  sketch.ints("repeats", repeats);
}

void concat(Sketch& sketch) { proposeConcatenation(sketch); }

void split(Sketch& sketch) {
  const int64_t parts = std::max<int64_t>(sketch.resultCount(), 1);
  Shape x = sketch.shape(1, 4);
  const int64_t axis = proposeAxis(sketch, std::ssize(sketch.settledShape(0).value_or(x)));
  if (axis < std::ssize(x))
    x[axis] = parts * sketch.between(1, 3) + sketch.oneOf({0, 0, 1});
  x = sketch.operand(0, x);
  const Ints sizes = drawParts(sketch, axis < std::ssize(x) ? x[axis] : 0, parts);
  sketch.decide("num_outputs", !sketch.ints("split", sizes));
  sketch.ints("num_outputs", parts);
}

int64_t sliceBound(Sketch& sketch, int64_t extent, int64_t usual) {
  if (sketch.chance(40))
    return usual;
  return sketch.chance(12) ? sketch.oneOf<int64_t>({INT64_MAX, INT64_MIN, INT32_MAX, 100, -100})
                           : sketch.between(sketch.chance(50) ? 0 : -extent - 1, extent + 1);
}

void slice(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1);
  const int64_t rank = std::ssize(x);
  const Ints proposed = someOf(sketch, allAxes(rank), rank);
  const Ints axes = sketch.ints("axes", proposed).value_or(allAxes(std::ssize(proposed)));
  Ints steps(axes.size());
  for (int64_t& step : steps)
    step = sketch.oneOf({1, 1, 1, 1, 2, 3, -1, -1, -2});
  steps = sketch.ints("steps", steps).value_or(Ints(axes.size(), 1));
  Ints starts;
  Ints ends;
  for (const auto [axis, step] : llvm::zip(axes, steps)) {
    const int64_t extent = x.empty() ? 1 : x[wrapAxis(axis, rank)];
    starts.push_back(sliceBound(sketch, extent, step > 0 ? 0 : -1));
    ends.push_back(
        sliceBound(sketch, extent, step < 0 ? INT64_MIN : sketch.oneOf<int64_t>({extent, INT64_MAX})));
  }
  sketch.ints("starts", starts);
  sketch.ints("ends", ends);
}

void pad(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1));
  const Ints axes = sketch.ints("axes", someOf(sketch, allAxes(rank), rank)).value_or(allAxes(rank));
  const int64_t firstPadded = sketch.oneOf({0, 2, 2});
  const int64_t least = sketch.oneOf({0, 0, 0, -1});
  Ints pads;
  for (int side = 0; side < 2; ++side)
    for (const int64_t axis : axes)
      pads.push_back(rank > 2 && wrapAxis(axis, rank) < firstPadded ? 0 : sketch.between(least, 2));
  sketch.ints("pads", pads);
  sketch.text("mode", sketch.oneOf({"constant", "constant", "constant", "reflect", "edge", "wrap"}));
  sketch.floats("constant_value", sketch.oneOf({0.0, 0.0, 1.0, -2.5}));
}

ElementRange indicesInto(const Shape& shape, int64_t axis) {
  const auto extent = static_cast<double>(axis < std::ssize(shape) ? shape[axis] : 1);
  return {-extent, std::max(extent - 1, 0.0)};
}

void gather(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const int64_t axis = proposeAxis(sketch, std::ssize(x));
  sketch.operand(1, sketch.oneOf<Shape>({{}, {}, {1}, {sketch.extent()}, {sketch.extent(), 2}}),
                 indicesInto(x, axis));
}

/// Also ScatterElements.
void gatherElements(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const int64_t axis = proposeAxis(sketch, std::ssize(x));
  sketch.operand(2, sketch.operand(1, x, indicesInto(x, axis)));
  sketch.text("reduction", sketch.oneOf({"none", "add", "mul", "max"}));
}

/// Also ScatterND.
void gatherND(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  Shape updates(x);
  if (!updates.empty() && sketch.chance(40))
    updates[0] = sketch.extent();
  updates = sketch.operand(1, {updates.empty() ? 1 : updates[0], 1}, {0, indicesInto(x, 0).high});
  const int64_t depth = updates.empty() ? 0 : updates.pop_back_val();
  llvm::append_range(updates, llvm::ArrayRef(x).drop_front(std::min<size_t>(depth, x.size())));
  sketch.operand(2, updates);
  sketch.ints("batch_dims", 0);
  sketch.text("reduction", sketch.oneOf({"none", "none", "add", "mul", "max"}));
}

void shapeSlice(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch));
  sketch.ints("start", sketch.between(-rank - 1, rank));
  sketch.ints("end", sketch.between(-rank - 1, rank + 1));
}

void constantOfShape(Sketch& sketch) { sketch.ints("input", sketch.shape(0, 4)); }

void range(Sketch& sketch) {
  sketch.operand(0, {}, {-2, 2});
  sketch.operand(1, {}, {-3, 6});
  sketch.operand(2, {}, sketch.oneOf<ElementRange>({{1, 1}, {1, 1}, {1, 3}, {-2, -1}}));
}

void blocks(Sketch& sketch) {
  const int64_t size = sketch.oneOf({1, 2, 2});
  sketch.operand(
      0, {sketch.extent(), size * size * sketch.between(1, 2), size * sketch.between(1, 2), 2 * size});
  sketch.ints("blocksize", size);
  sketch.text("mode", sketch.oneOf({"DCR", "CRD"}));
}

void resize(Sketch& sketch) {
  Shape sizes = firstOperand(sketch, 4, 4);
  std::vector<double> scales(sizes.size(), 1);
  for (size_t axis = 2; axis < sizes.size(); ++axis)
    sizes[axis] =
        std::max<int64_t>(1, static_cast<int64_t>(static_cast<double>(sizes[axis]) *
                                                  (scales[axis] = sketch.oneOf({1.0, 1.0, 2.0, 1.25, 0.5}))));
  for (const llvm::StringRef name : {"axes", "roi", "antialias", "exclude_outside"})
    sketch.decide(name, false);
  const bool isSized = sketch.schema().sinceOpset >= 13 && sketch.chance(50);
  sketch.decide("sizes", isSized);
  sketch.decide("scales", !isSized);
  sketch.floats("roi", {});
  sketch.floats("scales", scales);
  sketch.ints("sizes", sizes);
  sketch.text("mode", sketch.oneOf({"nearest", "linear", "cubic"}));
  sketch.text("nearest_mode", sketch.oneOf({"floor", "ceil", "round_prefer_floor"}));
  sketch.text("coordinate_transformation_mode",
              sketch.oneOf({"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"}));
}

void branches(Sketch& sketch) {
  sketch.operand(0, sketch.oneOf<Shape>({{}, {1}}));
  const Shape shape = sketch.shape(0, 3);
  sketch.branch("then_branch", sketch.oneOf({"Identity", "Abs"}), shape);
  sketch.branch("else_branch", sketch.oneOf({"Identity", "Neg"}), shape);
}

} // namespace

llvm::ArrayRef<guides::Proposal> movementProposals() {
  static constexpr Proposal table[] = {
      {"Reshape", reshape},
      {"Flatten", flatten},
      {"Transpose", transpose},
      {"Squeeze", squeeze},
      {"Unsqueeze", unsqueeze},
      {"Expand", expand},
      {"Tile", tile},
      {"Concat", concat},
      {"Split", split},
      {"Slice", slice},
      {"Pad", pad},
      {"Gather", gather},
      {"GatherElements ScatterElements", gatherElements},
      {"GatherND ScatterND", gatherND},
      {"Shape", shapeSlice},
      {"ConstantOfShape", constantOfShape},
      {"Range", range},
      {"DepthToSpace SpaceToDepth", blocks},
      {"Resize", resize},
      {"If", branches},
  };
  return table;
}

} // namespace rulec::onnx_format
