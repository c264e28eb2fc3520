// Plausible arguments for the ops that move data.
#include "tools/verify/guides/onnx/proposals.h"

namespace rulec::onnx_format {
namespace {

/// Another shape with as many elements.
Shape regrouped(Draft& draft, Shape shape) {
  // Beside an empty axis, any extent will do.
  if (llvm::is_contained(shape, 0))
    for (int64_t& extent : shape)
      if (extent != 0 && draft.chance(40))
        extent = draft.extent();
  for (int64_t edits = draft.between(0, 3); edits > 0; --edits) {
    const int64_t axis = draft.between(0, std::ssize(shape) - 1);
    const int64_t form = shape.empty() ? 0 : draft.between(0, 4);
    if (form == 0) {
      shape.insert(shape.begin() + draft.between(0, std::ssize(shape)), 1);
    } else if (form == 1) {
      shape = shuffled(draft, shape);
    } else if (const int64_t factor = draft.between(2, 3); form == 2 && shape[axis] % factor == 0) {
      shape[axis] /= factor;
      shape.insert(shape.begin() + axis + draft.between(0, 1), factor);
    } else if (axis > 0) {
      shape[axis - 1] *= shape[axis];
      shape.erase(shape.begin() + axis);
    }
  }
  return shape;
}

void reshape(Draft& draft) {
  Shape x = draft.shape(0, 5);
  if (std::optional<Ints> target = draft.settledInts("shape"); target && target->size() < 8) {
    for (int64_t& extent : *target)
      extent = extent > 0 && extent < 4096 ? extent : draft.extent();
    x = regrouped(draft, *target);
  }
  x = draft.operand(0, x);
  Shape target = regrouped(draft, x);
  const bool keepsZeros = draft.ints("allowzero", draft.between(0, 1)) == Ints{1};
  for (const auto [extent, old] : llvm::zip(target, x))
    if (extent == old && !keepsZeros && draft.chance(30))
      extent = 0;
  if (!target.empty() && draft.chance(40))
    target[draft.between(0, std::ssize(target) - 1)] = -1;
  draft.ints("shape", target);
}

void flatten(Draft& draft) {
  const int64_t rank = std::ssize(firstOperand(draft));
  draft.ints("axis", draft.between(-rank, rank));
}

void transpose(Draft& draft) {
  const int64_t rank = std::ssize(firstOperand(draft, 1));
  Ints perm = allAxes(rank);
  if (rank > 1 && draft.chance(25))
    std::swap(perm[rank - 1], perm[rank - 2]);
  else if (draft.chance(90))
    perm = shuffled(draft, perm);
  draft.ints("perm", perm);
}

void squeeze(Draft& draft) {
  Shape x = draft.shape(0, 4);
  for (int64_t count = draft.between(1, 2); count > 0; --count)
    x.insert(x.begin() + draft.between(0, std::ssize(x)), 1);
  x = draft.operand(0, x);
  Ints ones = allAxes(std::ssize(x));
  llvm::erase_if(ones, [&](int64_t axis) { return x[axis] != 1; });
  draft.ints("axes", someOf(draft, ones, std::ssize(x)));
}

void unsqueeze(Draft& draft) {
  const int64_t count = draft.oneOf({1, 1, 2, 3});
  const int64_t rank = std::ssize(firstOperand(draft, 0, 4)) + count;
  Ints axes = shuffled(draft, allAxes(rank));
  axes.truncate(count);
  for (int64_t& axis : axes)
    axis -= draft.chance(30) ? rank : 0;
  draft.ints("axes", axes);
}

void expand(Draft& draft) {
  const std::optional<Ints> settled = draft.settledInts("shape");
  const Shape target = settled ? *settled : draft.shape(0, 4);
  Shape larger = draft.operand(0, draft.broadcastable(target));
  for (int64_t& extent : larger)
    extent = extent == 1 && draft.chance(50) ? draft.extent() : extent;
  if (draft.chance(30))
    larger.insert(larger.begin(), draft.extent());
  draft.ints("shape", draft.chance(60) ? larger : draft.broadcastable(larger));
}

void tile(Draft& draft) {
  Ints repeats = firstOperand(draft, 1, 4);
  for (int64_t& count : repeats)
    count = draft.oneOf({1, 1, 1, 1, 2, 2, 3});
  draft.ints("repeats", repeats);
}

void concat(Draft& draft) {
  std::optional<Shape> model;
  for (size_t i = 0; i < draft.operandCount() && !model; ++i)
    model = draft.settledShape(i);
  Shape shape = model ? *model : draft.shape(1, 4);
  if (shape.empty())
    shape = {1};
  const int64_t axis = proposeAxis(draft, std::ssize(shape));
  for (size_t i = 0; i < draft.operandCount(); ++i) {
    draft.operand(i, shape);
    shape[axis] = draft.chance(50) ? shape[axis] : draft.chance(8) ? 0 : draft.between(1, 3);
  }
}

void split(Draft& draft) {
  const int64_t parts = std::max<int64_t>(draft.resultCount(), 1);
  Shape x = draft.shape(1, 4);
  const int64_t axis = proposeAxis(draft, std::ssize(draft.settledShape(0).value_or(x)));
  if (axis < std::ssize(x))
    x[axis] = parts * draft.between(1, 3) + draft.oneOf({0, 0, 1});
  x = draft.operand(0, x);
  int64_t rest = axis < std::ssize(x) ? x[axis] : 0;
  Ints sizes;
  for (int64_t left = parts; left > 0; --left)
    rest -= sizes.emplace_back(left == 1 ? rest : draft.chance(50) ? rest / left : draft.between(0, rest));
  draft.decide("num_outputs", !draft.ints("split", sizes));
  draft.ints("num_outputs", parts);
}

int64_t sliceBound(Draft& draft, int64_t extent, int64_t usual) {
  if (draft.chance(40))
    return usual;
  return draft.chance(12) ? draft.oneOf<int64_t>({INT64_MAX, INT64_MIN, INT32_MAX, 100, -100})
                          : draft.between(draft.chance(50) ? 0 : -extent - 1, extent + 1);
}

void slice(Draft& draft) {
  const Shape x = firstOperand(draft, 1);
  const int64_t rank = std::ssize(x);
  const Ints proposed = someOf(draft, allAxes(rank), rank);
  const Ints axes = draft.ints("axes", proposed).value_or(allAxes(std::ssize(proposed)));
  Ints steps(axes.size());
  for (int64_t& step : steps)
    step = draft.oneOf({1, 1, 1, 1, 2, 3, -1, -1, -2});
  steps = draft.ints("steps", steps).value_or(Ints(axes.size(), 1));
  Ints starts;
  Ints ends;
  for (const auto [axis, step] : llvm::zip(axes, steps)) {
    const int64_t extent = x.empty() ? 1 : x[wrapAxis(axis, rank)];
    starts.push_back(sliceBound(draft, extent, step > 0 ? 0 : -1));
    ends.push_back(
        sliceBound(draft, extent, step < 0 ? INT64_MIN : draft.oneOf<int64_t>({extent, INT64_MAX})));
  }
  draft.ints("starts", starts);
  draft.ints("ends", ends);
}

void pad(Draft& draft) {
  const int64_t rank = std::ssize(firstOperand(draft, 1));
  const Ints axes = draft.ints("axes", someOf(draft, allAxes(rank), rank)).value_or(allAxes(rank));
  const int64_t firstPadded = draft.oneOf({0, 2, 2});
  const int64_t least = draft.oneOf({0, 0, 0, -1});
  Ints pads;
  for (int side = 0; side < 2; ++side)
    for (const int64_t axis : axes)
      pads.push_back(rank > 2 && wrapAxis(axis, rank) < firstPadded ? 0 : draft.between(least, 2));
  draft.ints("pads", pads);
  draft.text("mode", draft.oneOf({"constant", "constant", "constant", "reflect", "edge", "wrap"}));
  draft.floats("constant_value", draft.oneOf({0.0, 0.0, 1.0, -2.5}));
}

ElementRange indicesInto(const Shape& shape, int64_t axis) {
  const auto extent = static_cast<double>(axis < std::ssize(shape) ? shape[axis] : 1);
  return {-extent, std::max(extent - 1, 0.0)};
}

void gather(Draft& draft) {
  const Shape x = firstOperand(draft, 1, 4);
  const int64_t axis = proposeAxis(draft, std::ssize(x));
  draft.operand(1, draft.oneOf<Shape>({{}, {}, {1}, {draft.extent()}, {draft.extent(), 2}}),
                indicesInto(x, axis));
}

/// Also ScatterElements.
void gatherElements(Draft& draft) {
  const Shape x = firstOperand(draft, 1, 4);
  const int64_t axis = proposeAxis(draft, std::ssize(x));
  draft.operand(2, draft.operand(1, x, indicesInto(x, axis)));
  draft.text("reduction", draft.oneOf({"none", "add", "mul", "max"}));
}

/// Also ScatterND.
void gatherND(Draft& draft) {
  const Shape x = firstOperand(draft, 1, 4);
  Shape updates(x);
  if (!updates.empty() && draft.chance(40))
    updates[0] = draft.extent();
  updates = draft.operand(1, {updates.empty() ? 1 : updates[0], 1}, {0, indicesInto(x, 0).high});
  const int64_t depth = updates.empty() ? 0 : updates.pop_back_val();
  llvm::append_range(updates, llvm::ArrayRef(x).drop_front(std::min<size_t>(depth, x.size())));
  draft.operand(2, updates);
  draft.ints("batch_dims", 0);
  draft.text("reduction", draft.oneOf({"none", "none", "add", "mul", "max"}));
}

void shapeSlice(Draft& draft) {
  const int64_t rank = std::ssize(firstOperand(draft));
  draft.ints("start", draft.between(-rank - 1, rank));
  draft.ints("end", draft.between(-rank - 1, rank + 1));
}

void constantOfShape(Draft& draft) { draft.ints("input", draft.shape(0, 4)); }

void range(Draft& draft) {
  draft.operand(0, {}, {-2, 2});
  draft.operand(1, {}, {-3, 6});
  draft.operand(2, {}, draft.oneOf<ElementRange>({{1, 1}, {1, 1}, {1, 3}, {-2, -1}}));
}

void blocks(Draft& draft) {
  const int64_t size = draft.oneOf({1, 2, 2});
  draft.operand(0, {draft.extent(), size * size * draft.between(1, 2), size * draft.between(1, 2), 2 * size});
  draft.ints("blocksize", size);
  draft.text("mode", draft.oneOf({"DCR", "CRD"}));
}

void resize(Draft& draft) {
  Shape sizes = firstOperand(draft, 4, 4);
  std::vector<double> scales(sizes.size(), 1);
  for (size_t axis = 2; axis < sizes.size(); ++axis)
    sizes[axis] =
        std::max<int64_t>(1, static_cast<int64_t>(static_cast<double>(sizes[axis]) *
                                                  (scales[axis] = draft.oneOf({1.0, 1.0, 2.0, 1.25, 0.5}))));
  for (const llvm::StringRef name : {"axes", "roi", "antialias", "exclude_outside"})
    draft.decide(name, false);
  const bool isSized = draft.schema().sinceOpset >= 13 && draft.chance(50);
  draft.decide("sizes", isSized);
  draft.decide("scales", !isSized);
  draft.floats("roi", {});
  draft.floats("scales", scales);
  draft.ints("sizes", sizes);
  draft.text("mode", draft.oneOf({"nearest", "linear", "cubic"}));
  draft.text("nearest_mode", draft.oneOf({"floor", "ceil", "round_prefer_floor"}));
  draft.text("coordinate_transformation_mode",
             draft.oneOf({"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"}));
}

void branches(Draft& draft) {
  draft.operand(0, draft.oneOf<Shape>({{}, {1}}));
  const Shape shape = draft.shape(0, 3);
  draft.branch("then_branch", draft.oneOf({"Identity", "Abs"}), shape);
  draft.branch("else_branch", draft.oneOf({"Identity", "Neg"}), shape);
}

} // namespace

llvm::ArrayRef<Proposal> movementProposals() {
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
