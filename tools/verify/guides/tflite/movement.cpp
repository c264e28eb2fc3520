// Plausible arguments for the ops that move data.
#include "tools/verify/guides/tflite/proposals.h"

namespace rulec::guides::for_tflite {
namespace {

void reshape(Sketch& sketch) {
  Shape x = sketch.shape(0, 5);
  if (const std::optional<Ints> target = sketch.settledInts("shape");
      target && target->size() < 6 &&
      llvm::all_of(*target, [](int64_t size) { return 0 < size && size < 64; }))
    x = regrouped(sketch, *target);
  Shape target = regrouped(sketch, sketch.operand(0, x));
  if (!target.empty() && sketch.chance(35))
    target[sketch.between(0, std::ssize(target) - 1)] = -1;
  if (sketch.chance(70))
    sketch.decide("shape", true);
  if (!sketch.ints("shape", target) && !sketch.settledShape(1))
    sketch.decide("new_shape", true);
  sketch.ints("new_shape", target);
}

void transpose(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1));
  Ints perm = drawPermutation(sketch, rank);
  if (sketch.chance(15))
    for (int64_t& axis : perm)
      axis -= sketch.chance(50) ? rank : 0;
  sketch.ints("perm", perm);
}

void squeeze(Sketch& sketch) { sketch.ints("squeeze_dims", drawSqueezedAxes(sketch)); }
void expandDims(Sketch& sketch) { proposeAxis(sketch, std::ssize(firstOperand(sketch, 0, 4)) + 1); }

void reverse(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1));
  sketch.ints("axis", someOf(sketch, allAxes(rank), rank));
}

void reverseSequence(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 2, 4);
  const Ints axes = shuffled(sketch, allAxes(std::ssize(x)));
  if (axes.size() < 2)
    return;
  const int64_t along = wrapAxis(requireInt(sketch, "seq_dim", axes[0]), std::ssize(x));
  const int64_t batch = wrapAxis(requireInt(sketch, "batch_dim", axes[1]), std::ssize(x));
  sketch.operand(1, x[batch], {1, static_cast<double>(x[along])});
}

void broadcastTo(Sketch& sketch) {
  Shape target = sketch.settledInts("shape").value_or(sketch.shape(1, 4));
  target = sketch.operand(0, sketch.broadcastable(target));
  for (int64_t& extent : target)
    extent = extent == 1 && sketch.chance(60) ? sketch.extent() : extent;
  if (target.empty() || sketch.chance(30))
    target.insert(target.begin(), sketch.extent());
  sketch.ints("shape", target);
}

void tile(Sketch& sketch) {
  const size_t rank = firstOperand(sketch, 1, 4).size();
  sketch.ints("multiples", drawInts(sketch, rank, {1, 1, 1, 1, 2, 2, 3}));
}

void concatenation(Sketch& sketch) { proposeConcatenation(sketch); }

Shape equalOperands(Sketch& sketch) {
  Shape shape = sketch.shape(0, 4);
  for (size_t i = 0; i < sketch.operandCount(); ++i)
    shape = sketch.settledShape(i).value_or(shape);
  for (size_t i = 0; i < sketch.operandCount(); ++i)
    sketch.operand(i, shape);
  return shape;
}

void pack(Sketch& sketch) {
  proposeAxis(sketch, std::ssize(equalOperands(sketch)) + 1);
  requireInt(sketch, "values_count", static_cast<int64_t>(sketch.operandCount()));
}

/// Also UNPACK and SPLIT_V.
void split(Sketch& sketch) {
  const llvm::StringRef op = sketch.schema().name.str();
  const size_t position = op == "SPLIT" ? 1 : 0;
  const int64_t parts = std::max<int64_t>(static_cast<int64_t>(sketch.resultCount()), 1);
  Shape x = sketch.settledShape(position).value_or(sketch.shape(1, 4));
  const int64_t rank = std::ssize(x);
  if (rank == 0)
    return;
  Ints fitting = allAxes(rank);
  if (sketch.settledShape(position) && op != "SPLIT_V")
    llvm::erase_if(fitting,
                   [&](int64_t axis) { return op == "UNPACK" ? x[axis] != parts : x[axis] % parts != 0; });
  const Ints chosen = someOf(sketch, fitting, rank);
  const int64_t axis = wrapAxis(proposeInt(sketch, "axis", chosen.empty() ? 0 : chosen.front(), 0), rank);
  x[axis] =
      op == "UNPACK" ? parts : parts * sketch.between(1, 3) + (op == "SPLIT_V" ? sketch.between(0, 1) : 0);
  x = sketch.operand(position, x);
  Ints sizes = drawParts(sketch, axis < std::ssize(x) ? x[axis] : 0, parts);
  if (sketch.chance(25))
    sizes[sketch.between(0, parts - 1)] = -1;
  sketch.ints("size_splits", sizes);
  requireInt(sketch, op == "UNPACK" ? "num" : "num_splits", parts);
}

void slice(Sketch& sketch) {
  Ints begins;
  Ints sizes;
  const int64_t wholeness = sketch.oneOf({20, 60, 90});
  for (const int64_t extent : firstOperand(sketch, 1)) {
    const bool isWhole = sketch.chance(wholeness);
    const int64_t rest = extent - begins.emplace_back(isWhole ? 0 : sketch.between(0, extent - 1));
    sizes.push_back(sketch.chance(25) ? -1 : isWhole || rest == 0 ? rest : sketch.between(1, rest));
  }
  sketch.ints("begin", begins);
  sketch.ints("size", sizes);
}

/// The mask in effect.
int64_t proposeMask(Sketch& sketch, llvm::StringRef name, int64_t count, int64_t percent) {
  int64_t mask = 0;
  for (int64_t bit = 0; bit < count; ++bit)
    mask |= int64_t{sketch.chance(percent)} << bit;
  return proposeInt(sketch, name, mask, 0);
}

void stridedSlice(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1);
  const int64_t count = sketch.chance(90) ? std::ssize(x) : sketch.between(1, std::ssize(x));
  const int64_t wholeness = sketch.oneOf({20, 60, 90});
  const int64_t shrunk = proposeMask(sketch, "shrink_axis_mask", count, 30);
  for (const llvm::StringRef name : {"begin_mask", "end_mask"})
    proposeMask(sketch, name, count, 40);
  for (const llvm::StringRef name : {"ellipsis_mask", "new_axis_mask"})
    proposeMask(sketch, name, count, 10);
  sketch.ints("offset", sketch.chance(20));

  const bool isForward = sketch.chance(55);
  Ints begins;
  Ints ends;
  Ints strides;
  for (const auto [axis, extent] : llvm::enumerate(llvm::ArrayRef(x).take_front(count))) {
    const bool isShrunk = (shrunk >> axis & 1) != 0;
    const bool isWhole = sketch.chance(wholeness);
    int64_t first = isWhole ? 0 : sketch.between(0, extent - 1);
    int64_t last = isShrunk ? first : isWhole ? extent - 1 : sketch.between(first, extent - 1);
    const int64_t stride = isForward || isShrunk ? 1 : sketch.oneOf({1, 1, 2, 2, 3, -1, -1, -2});
    if (stride < 0)
      std::swap(first, last);
    const int64_t end = last + (stride > 0 ? 1 : -1);
    begins.push_back(sketch.chance(20) ? first - extent : first);
    ends.push_back(end < 0 || (end < extent && sketch.chance(20)) ? end - extent
                   : end == extent && sketch.chance(15)           ? sketch.oneOf({0, 100, INT32_MAX})
                                                                  : end);
    strides.push_back(stride);
  }
  sketch.ints("begin", begins);
  sketch.ints("end", ends);
  sketch.ints("strides", strides);
}

void pad(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1);
  const bool isMirrored = sketch.schema().name.str() == "MIRROR_PAD";
  const bool isOfImage = x.size() == 4 && sketch.chance(70);
  Ints amounts;
  for (const auto [axis, extent] : llvm::enumerate(x)) {
    const bool isPadded = isOfImage ? axis == 1 || axis == 2 : sketch.chance(60);
    const int64_t most = !isPadded ? 0 : isMirrored ? std::min<int64_t>(extent - 1, 2) : 2;
    const int64_t front = sketch.between(0, most);
    amounts.append({front, sketch.chance(50) ? front : sketch.between(0, most)});
  }
  sketch.table(1, {std::ssize(x), 2}, amounts);
  sketch.operand(2, sketch.oneOf<Shape>({{}, {}, {1}}));
}

ElementRange indicesBelow(int64_t extent) {
  return {0, static_cast<double>(std::max<int64_t>(extent - 1, 0))};
}

void gather(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  if (x.empty())
    return;
  const int64_t axis = proposeAxis(sketch, std::ssize(x));
  const int64_t batches =
      proposeInt(sketch, "batch_dims", sketch.chance(50) ? 0 : sketch.between(0, axis), 0);
  Shape indices(x.begin(), x.begin() + std::clamp<int64_t>(batches, 0, axis));
  llvm::append_range(indices,
                     sketch.oneOf<Shape>({{}, {1}, {sketch.extent()}, {x[axis]}, {sketch.extent(), 2}}));
  sketch.operand(1, indices, indicesBelow(x[axis]));
}

void gatherNd(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  const auto indexed = llvm::ArrayRef(x).take_front(sketch.oneOf({1, 1, 2, 3}));
  Shape indices = sketch.shape(0, 2);
  indices.push_back(std::ssize(indexed));
  sketch.operand(1, indices, indicesBelow(indexed.empty() ? 1 : *llvm::min_element(indexed)));
}

void scatterNd(Sketch& sketch) {
  Shape shape = sketch.shape(1, 3);
  sketch.ints("shape", shape);
  const int64_t rows = std::exchange(shape.front(), sketch.between(1, 3));
  sketch.operand(0, {shape.front(), 1}, indicesBelow(rows));
  sketch.operand(1, shape);
}

void lookUp(Sketch& sketch) {
  const Shape table = sketch.operand(1, sketch.shape(2, 3));
  sketch.operand(0, sketch.extent(), indicesBelow(table.empty() ? 1 : table.front()));
}

void updateSlice(Sketch& sketch) {
  Shape update = firstOperand(sketch, 1, 4);
  for (int64_t& extent : update)
    extent = sketch.chance(50) ? extent : sketch.between(1, extent);
  sketch.operand(1, update);
  sketch.operand(2, std::ssize(update), {0, 3});
}

void oneHot(Sketch& sketch) {
  const int64_t depth = proposeInt(sketch, "depth", sketch.between(1, 4), 1);
  const Shape indices = sketch.operand(0, sketch.shape(0, 3), {-1, static_cast<double>(depth)});
  sketch.ints("axis", sketch.between(-1, std::ssize(indices)));
  sketch.operand(2, {});
  sketch.operand(3, {});
}

void fill(Sketch& sketch) {
  sketch.ints("dims", sketch.shape(0, 4));
  sketch.operand(1, {});
}

void range(Sketch& sketch) {
  sketch.operand(0, {}, {-2, 2});
  sketch.operand(1, {}, {2, 6});
  sketch.operand(2, {}, {1, 3});
}

void blocks(Sketch& sketch) {
  const int64_t size = requireInt(sketch, "block_size", sketch.oneOf({1, 2, 2, 2, 3})) % 8;
  const Ints counts = drawInts(sketch, 4, {1, 1, 2});
  const bool isGathering = sketch.schema().name.str() == "SPACE_TO_DEPTH";
  const int64_t side = isGathering || sketch.chance(50) ? size : 1;
  sketch.operand(
      0, {counts[0], side * counts[1], side * counts[2], (isGathering ? 1 : size * size) * counts[3]});
}

/// Also BATCH_TO_SPACE_ND, whose crops take the place of the paddings.
void spaceToBatch(Sketch& sketch) {
  const bool isToBatch = sketch.schema().name.str() == "SPACE_TO_BATCH_ND";
  Shape x = sketch.settledShape(0).value_or(sketch.shape(sketch.chance(85) ? 4 : 3, 4));
  if (x.size() < 3)
    return;
  Ints block(x.size() - 2, 2);
  if (sketch.chance(50))
    block = drawInts(sketch, block.size(), {1, 2, 2, 3});
  block = sketch.ints("block_shape", block).value_or(block);
  Ints margins;
  x.front() = sketch.between(1, 2);
  for (const auto [size, extent] : llvm::zip(block, llvm::drop_begin(x))) {
    const int64_t side = std::clamp<int64_t>(size, 1, 8);
    const int64_t front = sketch.chance(50) ? 0 : sketch.between(0, side - 1);
    margins.append({front, isToBatch ? (side - (extent + front) % side) % side : sketch.oneOf({0, 0, 1})});
    x.front() *= isToBatch ? 1 : side;
  }
  sketch.operand(0, x);
  sketch.table(2, {std::ssize(block), 2}, margins);
}

void resize(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 4, 4);
  if (x.size() != 4)
    return;
  const int64_t factor = sketch.oneOf({1, 2, 2, 3});
  sketch.ints("size", sketch.chance(50) ? Ints{factor * x[1], factor * x[2]}
                                        : drawInts(sketch, 2, {1, 2, 3, 4, 5, 7}));
  const bool alignsCorners = proposeInt(sketch, "align_corners", sketch.chance(60), 0) != 0;
  sketch.ints("half_pixel_centers", !alignsCorners && sketch.chance(70));
}

void alike(Sketch& sketch) { equalOperands(sketch); }

void matrixDiagonal(Sketch& sketch) {
  Shape x = firstOperand(sketch, sketch.operandCount(), 4);
  if (x.size() < 2)
    return;
  const int64_t columns = x.pop_back_val();
  x.back() = std::min(x.back(), columns);
  sketch.operand(1, x);
}

} // namespace

llvm::ArrayRef<Proposal> movementProposals() {
  static constexpr Proposal table[] = {
      {"RESHAPE", reshape},
      {"TRANSPOSE", transpose},
      {"SQUEEZE", squeeze},
      {"EXPAND_DIMS", expandDims},
      {"REVERSE_V2", reverse},
      {"REVERSE_SEQUENCE", reverseSequence},
      {"BROADCAST_TO", broadcastTo},
      {"TILE", tile},
      {"CONCATENATION", concatenation},
      {"PACK", pack},
      {"SPLIT SPLIT_V UNPACK", split},
      {"SLICE", slice},
      {"STRIDED_SLICE", stridedSlice},
      {"PAD PADV2 MIRROR_PAD", pad},
      {"GATHER", gather},
      {"GATHER_ND", gatherNd},
      {"SCATTER_ND", scatterNd},
      {"EMBEDDING_LOOKUP", lookUp},
      {"DYNAMIC_UPDATE_SLICE", updateSlice},
      {"ONE_HOT", oneHot},
      {"FILL", fill},
      {"RANGE", range},
      {"DEPTH_TO_SPACE SPACE_TO_DEPTH", blocks},
      {"SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", spaceToBatch},
      {"RESIZE_*", resize},
      {"SELECT ADD_N", alike},
      {"MATRIX_*", matrixDiagonal},
  };
  return table;
}

} // namespace rulec::guides::for_tflite
