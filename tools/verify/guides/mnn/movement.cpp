// Plausible arguments for the ops that move data.
#include "tools/verify/guides/mnn/proposals.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace rulec::guides::for_mnn {
namespace {

void convert(Sketch& sketch) {
  firstOf(sketch, 1, 2);
  sketch.decide("dest", true);
  sketch.text("dest", sketch.oneOf({"NCHW", "NHWC", "NC4HW4"}));
  sketch.text("source", sketch.oneOf({"NCHW", "NHWC", "NC4HW4"}));
}

void reshape(Sketch& sketch) {
  const Shape x = sketch.chance(50) ? firstOperand(sketch, 4, 4) : firstOperand(sketch, 1, 5);
  Shape target = regrouped(sketch, x);
  for (const auto [size, old] : llvm::zip(target, x))
    size = size == old && sketch.chance(30) ? 0 : size;
  if (!target.empty() && sketch.chance(35))
    target[sketch.between(0, std::ssize(target) - 1)] = -1;
  if (sketch.ints("shape", target))
    sketch.ints("dims", target);
  else
    requireInts(sketch, "dims", target);
  sketch.text("dimType", sketch.oneOf({"NCHW", "NHWC"}));
}

void flatten(Sketch& sketch) {
  proposeAxis(sketch, std::ssize(firstOf(sketch)));
  sketch.ints("endAxis", sketch.oneOf({0, -1}));
}

void transpose(Sketch& sketch) {
  const Ints order = drawPermutation(sketch, std::ssize(firstOf(sketch)));
  sketch.ints("perm", order);
  requireInts(sketch, "dims", order);
}

/// The axes are a parameter, or else an operand.
void giveAxes(Sketch& sketch, const Ints& axes) {
  if (sketch.operandCount() > 1) {
    sketch.decide("squeezeDims", false);
    listAt(sketch, 1, axes);
  } else if (sketch.schema().name.str() == "Unsqueeze" || sketch.chance(70)) {
    requireInts(sketch, "squeezeDims", axes);
  } else {
    sketch.ints("squeezeDims", axes);
  }
}

void squeeze(Sketch& sketch) {
  sketch.countOperands(1);
  giveAxes(sketch, drawSqueezedAxes(sketch));
}

void unsqueeze(Sketch& sketch) {
  const int64_t count = sketch.oneOf({1, 1, 2});
  const int64_t rank = std::ssize(firstOf(sketch, 1, 0, 3)) + count;
  Ints axes = shuffled(sketch, allAxes(rank));
  axes.truncate(count);
  for (int64_t& axis : axes)
    axis -= sketch.chance(25) ? rank : 0;
  giveAxes(sketch, axes);
}

/// For an op that may take its axis as the operand at `position`. Counted from the front.
int64_t axisAt(Sketch& sketch, size_t position, int64_t rank) {
  if (sketch.operandCount() <= position)
    return proposeAxis(sketch, rank);
  const int64_t axis = sketch.between(0, rank - 1);
  sketch.decide("axis", false);
  sketch.table(position, {}, axis);
  return axis;
}

void expandDims(Sketch& sketch) { axisAt(sketch, 1, std::ssize(firstOf(sketch, 1, 0, 3)) + 1); }
void reverse(Sketch& sketch) { axisAt(sketch, 1, std::ssize(firstOf(sketch, 2))); }

void depthAndSpace(Sketch& sketch) {
  sketch.countOperands(1);
  const int64_t block = requireInt(sketch, "blockSize", sketch.oneOf({1, 2, 2, 2}));
  if (block < 1 || block > 4)
    return;
  const int64_t side = sketch.schema().name.str() == "SpaceToDepth" ? block : 1;
  imageOperand(sketch, {sketch.between(1, 2), sketch.between(1, 3) * block * block / (side * side),
                        sketch.between(1, 2) * side, sketch.between(1, 2) * side});
  sketch.text("mode", sketch.oneOf({"DCR", "CRD"}));
}

void batchAndSpace(Sketch& sketch) {
  sketch.countOperands(3);
  const Ints block = drawInts(sketch, 2, {1, 2, 2});
  sketch.operand(0, {sketch.schema().name.str() == "SpaceToBatchND" ? 1 : block[0] * block[1], 2, 4, 2});
  listAt(sketch, 1, block);
  const Ints margins = drawInts(sketch, 2, {0, 0, 1});
  sketch.table(2, {2, 2}, {margins[0], margins[0], 0, 2 * margins[1]});
}

void shuffleChannels(Sketch& sketch) {
  sketch.countOperands(1);
  const Shape x = imageOperand(sketch, {sketch.between(1, 2), sketch.oneOf({4, 6, 6}), sketch.extent(), 2});
  const int64_t groups = x[1] % 3 == 0 && sketch.chance(50) ? 3 : x[1] % 2 == 0 ? 2 : 1;
  sketch.decide("type", true);
  sketch.text("type", "ShuffleChannel");
  sketch.decide("attr.tensor", true);
  sketch.tensors("attr.tensor", integerVector(DType::I32, groups));
}

void concatenate(Sketch& sketch) {
  if (sketch.chance(40))
    firstOperand(sketch, 4, 4);
  proposeConcatenation(sketch);
}

void pack(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 0, 3);
  for (size_t position = 1; position < sketch.operandCount(); ++position)
    sketch.operand(position, x);
  proposeAxis(sketch, std::ssize(x) + 1);
}

/// The first operand, with at least an element for each result along the axis. Gives their number.
int64_t operandToCut(Sketch& sketch, int64_t elementsPerResult) {
  sketch.countOperands(1);
  Shape x = sketch.settledShape(0).value_or(sketch.shape(1, 4));
  if (x.empty())
    return 0;
  const int64_t axis = proposeAxis(sketch, std::ssize(x));
  x[axis] = static_cast<int64_t>(sketch.resultCount()) * elementsPerResult;
  return sketch.operand(0, x)[axis];
}

void unpack(Sketch& sketch) { operandToCut(sketch, 1); }

void cut(Sketch& sketch) {
  const int64_t extent = operandToCut(sketch, sketch.between(1, 3));
  const auto count = static_cast<int64_t>(sketch.resultCount());
  Ints points = drawParts(sketch, std::max<int64_t>(extent - count, 0), count);
  for (int64_t& size : points)
    ++size;
  const llvm::StringRef source = sketch.text("sourceType", sketch.oneOf({"CAFFE", "TENSORFLOW", "ONNX"}));
  listAt(sketch, 1, points);
  if (!points.empty() && (source.empty() || source == "CAFFE")) {
    std::partial_sum(points.begin(), points.end(), points.begin());
    points.pop_back();
  }
  requireInts(sketch, "slicePoints", points);
}

void slice(Sketch& sketch) {
  const bool isStrided = sketch.schema().name.str() == "StridedSlice";
  Ints starts;
  Ints limits;
  for (const int64_t extent : firstOf(sketch, isStrided ? 4 : 3, 1, 4)) {
    const bool isWhole = extent < 2 || sketch.chance(50);
    const int64_t start = starts.emplace_back(isWhole ? 0 : sketch.between(0, extent - 1));
    const int64_t end = isWhole ? extent : sketch.between(start + 1, extent);
    limits.push_back(isStrided ? end : end == extent && sketch.chance(40) ? -1 : end - start);
  }
  listAt(sketch, 1, starts);
  listAt(sketch, 2, limits);
  const bool isFromOnnx = proposeInt(sketch, "fromType", sketch.operandCount() != 4, 0) == 1;
  if (isFromOnnx)
    listAt(sketch, 3, allAxes(std::ssize(starts)));
  listAt(sketch, isFromOnnx ? 4 : 3, drawInts(sketch, starts.size(), {1, 1, 1, 2}));
  for (const char* mask : {"beginMask", "endMask", "shrinkAxisMask"})
    sketch.ints(mask, isFromOnnx || sketch.chance(50) ? 0 : sketch.between(0, 7));
}

void crop(Sketch& sketch) {
  Shape x = firstOf(sketch, 2, 4, 4);
  for (int64_t& extent : x)
    extent -= extent > 1 && sketch.chance(70);
  sketch.operand(1, x);
  sketch.ints("axis", sketch.between(1, 3));
  requireInts(sketch, "offset", sketch.between(0, 1));
}

void pad(Sketch& sketch) {
  const Shape x = firstOf(sketch, sketch.oneOf({2, 2, 3}), 1, 4);
  Ints pads = drawInts(sketch, 2 * x.size(), {0, 1, 1, 2});
  if (x.size() == 4 && sketch.chance(70))
    std::fill_n(pads.begin(), 4, 0);
  sketch.table(1, {std::ssize(x), 2}, pads);
  sketch.operand(2, {});
  sketch.text("mode", sketch.oneOf({"CONSTANT", "CONSTANT", "REFLECT", "SYMMETRIC", "EDGE"}));
}

void tile(Sketch& sketch) {
  listAt(sketch, 1, drawInts(sketch, firstOf(sketch, 2, 1, 3).size(), {1, 1, 2, 3}));
}

void broadcastTo(Sketch& sketch) {
  sketch.countOperands(2);
  Shape target = sketch.operand(0, sketch.broadcastable(sketch.shape(1, 4)));
  for (int64_t& extent : target)
    extent = extent == 1 && sketch.chance(60) ? sketch.extent() : extent;
  if (target.empty() || sketch.chance(30))
    target.insert(target.begin(), sketch.extent());
  listAt(sketch, 1, target);
}

void indicesAt(Sketch& sketch, size_t position, const Shape& shape, int64_t extent) {
  Ints indices(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
  for (int64_t& index : indices)
    index = sketch.between(0, std::max<int64_t>(extent, 1) - 1);
  sketch.table(position, shape, indices);
}

void gather(Sketch& sketch) {
  const Shape x = firstOf(sketch, sketch.oneOf({2, 3}), 1, 4);
  if (x.empty())
    return;
  const int64_t extent = x[axisAt(sketch, 2, std::ssize(x))];
  const bool picksElements = sketch.schema().name.str() == "GatherElements";
  indicesAt(sketch, 1, picksElements ? x : drawInts(sketch, sketch.oneOf({0, 1, 1, 1, 2}), {1, 2, 3, extent}),
            extent);
}

void gatherNd(Sketch& sketch) {
  const Shape x = firstOf(sketch, 2, 1, 4);
  if (!x.empty())
    indicesAt(sketch, 1, {sketch.between(1, 3), sketch.between(1, std::ssize(x))}, *llvm::min_element(x));
}

void oneHot(Sketch& sketch) {
  sketch.countOperands(4);
  const Shape indices = drawInts(sketch, sketch.between(1, 2), {1, 2, 3});
  indicesAt(sketch, 0, indices, 4);
  sketch.table(1, {}, sketch.between(1, 4));
  sketch.operand(2, {});
  sketch.operand(3, {});
  proposeAxis(sketch, std::ssize(indices) + 1);
}

void fill(Sketch& sketch) {
  sketch.countOperands(2);
  listAt(sketch, 0, sketch.shape(1, 4));
  sketch.operand(1, {});
}

void measure(Sketch& sketch) {
  firstOf(sketch);
  sketch.text("defaultDimentionFormat", sketch.oneOf({"NCHW", "NHWC"}));
}

} // namespace

llvm::ArrayRef<Proposal> movementProposals() {
  static constexpr Proposal table[] = {
      {"ConvertTensor", convert},
      {"Reshape", reshape},
      {"Flatten", flatten},
      {"Permute Transpose", transpose},
      {"Squeeze", squeeze},
      {"Unsqueeze", unsqueeze},
      {"ExpandDims", expandDims},
      {"Reverse", reverse},
      {"DepthToSpace SpaceToDepth", depthAndSpace},
      {"BatchToSpaceND SpaceToBatchND", batchAndSpace},
      {"Plugin", shuffleChannels},
      {"Concat", concatenate},
      {"Pack", pack},
      {"Unpack", unpack},
      {"Slice", cut},
      {"SliceTf StridedSlice", slice},
      {"Crop", crop},
      {"Padding", pad},
      {"Tile", tile},
      {"BroadcastTo", broadcastTo},
      {"Gather GatherV2 GatherElements", gather},
      {"GatherND", gatherNd},
      {"OneHot", oneHot},
      {"Fill", fill},
      {"Rank Shape Size", measure},
  };
  return table;
}

} // namespace rulec::guides::for_mnn
