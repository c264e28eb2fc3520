// Ops that reshape, permute, cut and pick.
#include "runtime/support/error.h"
#include "tools/verify/guides/pnnx/proposals.h"

#include <numeric>

namespace rulec::pnnx {
namespace {

/// How pnnx writes the end of a slice that has none.
constexpr int64_t openEnd = INT32_MAX;

/// The first operand, and the axis `dim` of it.
struct Along {
  explicit Along(Sketch& sketch) : x(firstOperand(sketch, 1, 4)) {
    if (x.empty())
      x = {1};
    axis = proposeAxis(sketch, std::ssize(x), 0, "dim");
  }
  int64_t extent() const { return x[axis]; }

  Shape x;
  int64_t axis;
};

Shape withOpenSize(Sketch& sketch, Shape shape) {
  if (!shape.empty() && sketch.chance(35))
    shape[sketch.between(0, std::ssize(shape) - 1)] = -1;
  return shape;
}

void proposeReshape(Sketch& sketch) {
  requireParameter(sketch, "shape", withOpenSize(sketch, regrouped(sketch, firstOperand(sketch))));
}

void proposeReshapeAs(Sketch& sketch) { sketch.operand(1, regrouped(sketch, firstOperand(sketch))); }

void proposePermute(Sketch& sketch) {
  Ints order = drawPermutation(sketch, std::ssize(firstOperand(sketch, 1, 5)));
  for (int64_t& axis : order)
    axis -= sketch.chance(15) ? std::ssize(order) : 0;
  requireParameter(sketch, "dims", order);
}

void proposeTranspose(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1, 5));
  for (const llvm::StringRef name : {"dim0", "dim1"})
    requireParameter(sketch, name, sketch.between(-rank, rank - 1));
}

void proposeFlatten(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1, 5));
  const int64_t start = proposeAxis(sketch, rank, 0, "start_dim");
  sketch.ints("end_dim", sketch.between(start, rank - 1) - (sketch.chance(50) ? rank : 0));
}

void proposeUnflatten(Sketch& sketch) {
  requireParameter(sketch, "sizes", withOpenSize(sketch, regrouped(sketch, {Along(sketch).extent()})));
}

void proposeSqueeze(Sketch& sketch) {
  const Ints ones = drawSqueezedAxes(sketch);
  const int64_t rank = std::ssize(firstOperand(sketch));
  // PyTorch keeps an axis that is longer.
  sketch.ints("dim", ones.empty() || sketch.chance(25) ? someOf(sketch, allAxes(rank), rank) : ones);
}

void proposeUnsqueeze(Sketch& sketch) {
  proposeAxis(sketch, std::ssize(firstOperand(sketch, 0, 4)) + 1, 0, "dim");
}

void proposeExpand(Sketch& sketch) {
  Shape sizes = sketch.operand(0, sketch.broadcastable(sketch.shape(1, 4)));
  const bool takesShape = opOf(sketch) == "Tensor.expand";
  for (int64_t& size : sizes)
    size = size == 1 ? sketch.between(1, 3) : takesShape && sketch.chance(30) ? -1 : size;
  sizes.insert(sizes.begin(), sketch.chance(30), 2);
  if (!takesShape) {
    sketch.operand(1, sizes);
    return;
  }
  const bool saysShape = sketch.gives("shape") || sketch.gives("shape_operand");
  sketch.decide(saysShape ? "sizes" : "shape", false);
  requireParameter(sketch, saysShape ? "shape" : "sizes", sizes);
}

void proposeTile(Sketch& sketch) {
  const bool isTile = opOf(sketch) == "torch.tile";
  const int64_t count = std::ssize(firstOperand(sketch, 1, 3)) + sketch.oneOf({0, 0, 0, 1, isTile ? -1 : 0});
  requireParameter(sketch, isTile ? "dims" : "sizes",
                   drawInts(sketch, std::max<int64_t>(count, 1), {1, 1, 2, 3}));
}

void proposeRepeatInterleave(Sketch& sketch) {
  proposeAxis(sketch, std::ssize(firstOperand(sketch, 1, 3)), 0, "dim");
  requireParameter(sketch, "repeats", sketch.between(1, 3));
}

void proposeFlipOrRoll(Sketch& sketch) {
  const int64_t rank = std::ssize(firstOperand(sketch, 1, 4));
  const Ints drawn = someOf(sketch, allAxes(rank), rank);
  const Ints axes = opOf(sketch) == "torch.flip" ? requireParameter(sketch, "dims", drawn)
                                                 : sketch.ints("dims", drawn).value_or(Ints{0});
  sketch.ints("shifts", drawInts(sketch, axes.size(), {1, 1, 2, -1, -2, 3}));
}

void proposeStack(Sketch& sketch) {
  const std::optional<Shape> model = firstSettledShape(sketch);
  const Shape shape = model ? *model : sketch.shape(0, 3);
  for (size_t position = 0; position < sketch.operandCount(); ++position)
    sketch.operand(position, shape);
  proposeAxis(sketch, std::ssize(shape) + 1, 0, "dim");
}

/// The number of results is settled, so the axis has to suit it.
void proposeCut(Sketch& sketch) {
  const auto count = static_cast<int64_t>(sketch.resultCount());
  Shape x = sketch.settledShape(0).value_or(sketch.shape(1, 4));
  if (x.empty())
    return;
  const int64_t axis = proposeAxis(sketch, std::ssize(x), 0, "dim");
  x[axis] = opOf(sketch) == "torch.unbind" ? count : count * sketch.between(1, 3) - sketch.chance(25);
  const Ints parts = drawParts(sketch, sketch.operand(0, x)[axis], count);
  sketch.ints("chunks", count);
  sketch.ints("split_size_or_sections", parts);
  if (opOf(sketch) != "torch.tensor_split")
    return;
  Ints places(parts.size());
  std::partial_sum(parts.begin(), parts.end(), places.begin());
  const bool isListed = sketch.gives("indices");
  sketch.decide(isListed ? "sections" : "indices", false);
  requireInts(sketch, isListed ? "indices" : "sections",
              isListed ? llvm::ArrayRef(places).drop_back() : count);
}

void proposeSlice(Sketch& sketch) {
  // pnnx writes either one subscript, or lists with several.
  const bool isSeveral = sketch.gives("dims") && (!sketch.gives("dim") || sketch.chance(30));
  const llvm::StringRef plural = isSeveral ? "s" : "";
  Shape x = firstOperand(sketch, 1, 4);
  const int64_t rank = std::ssize(x);
  Ints axes = someOf(sketch, allAxes(rank), rank);
  axes.truncate(std::min<size_t>(axes.size(), isSeveral ? rank : 1));
  Ints starts, ends, steps;
  for (const int64_t axis : requireParameter(sketch, fmt::format("dim{}", plural), axes)) {
    const int64_t extent = x.empty() ? 1 : x[wrapAxis(axis, rank)];
    const int64_t start = sketch.chance(35) ? 0 : sketch.between(0, extent - 1);
    const int64_t end = sketch.between(start + 1, extent);
    starts.push_back(sketch.chance(20) ? start - extent : start);
    ends.push_back(sketch.chance(35) ? openEnd : end < extent && sketch.chance(30) ? end - extent : end);
    steps.push_back(sketch.oneOf({1, 1, 1, 2, 3}));
  }
  requireParameter(sketch, fmt::format("start{}", plural), starts);
  requireParameter(sketch, fmt::format("end{}", plural), ends);
  requireParameter(sketch, fmt::format("step{}", plural), steps);
  if (sketch.schema().find(Name("src")))
    sketch.operand(1, {1});
  sketch.leaveOutOthers();
}

void proposeSelect(Sketch& sketch) {
  const int64_t extent = Along(sketch).extent();
  requireParameter(sketch, "index", sketch.between(-extent, extent - 1));
}

void proposeNarrow(Sketch& sketch) {
  const int64_t extent = Along(sketch).extent();
  const int64_t start = sketch.between(0, extent - 1);
  sketch.ints("start", sketch.chance(25) ? start - extent : start);
  sketch.ints("length", sketch.between(1, extent - start));
}

void proposeGather(Sketch& sketch) {
  const Along along(sketch);
  Shape places = along.x;
  places[along.axis] = sketch.between(1, along.extent());
  sketch.operand(1, opOf(sketch) == "torch.index_select" ? Shape{sketch.between(1, 3)} : places,
                 {0, static_cast<double>(along.extent() - 1)});
  if (opOf(sketch) == "torch.scatter_add")
    sketch.operand(2, along.x);
}

void proposeIndex(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 1, 4);
  sketch.decide("expr_operand", false);
  sketch.decide("expr", !sketch.gives("expr_operand"));
  sketch.text("expr", drawIndexList(sketch, x, 0));
}

void proposeFill(Sketch& sketch) {
  const Shape x = firstOperand(sketch, 0, 4);
  if (const Parameter* value = sketch.schema().find(Name("value_operand")))
    sketch.operand(value->position, {});
  sketch.operand(1, sketch.broadcastable(x));
}

void proposeShuffle(Sketch& sketch) {
  const int64_t n = sketch.between(1, 3);
  const bool packs = opOf(sketch).contains("nshuffle");
  Shape x = drawInts(sketch, 4, {1, 2, 2, 4});
  x[1] *= packs ? 1 : opOf(sketch) == "nn.ChannelShuffle" ? n : n * n;
  x[2] *= packs ? n : 1;
  x[3] *= packs ? n : 1;
  sketch.operand(0, x);
  for (const llvm::StringRef name : {"groups", "upscale_factor", "downscale_factor"})
    sketch.ints(name, n);
}

void proposeCreation(Sketch& sketch) { requireParameter(sketch, "size", sketch.shape(1, 3)); }

void proposeRange(Sketch& sketch) {
  sketch.floats("start", static_cast<double>(sketch.between(-1, 2)));
  sketch.floats("end", static_cast<double>(sketch.between(2, 6)));
  sketch.floats("step", sketch.oneOf({1.0, 2.0, 0.5}));
}

} // namespace

llvm::ArrayRef<Proposal> movementProposals() {
  static constexpr Proposal table[] = {
      {"Tensor.reshape Tensor.view", proposeReshape},
      {"Tensor.reshape_as Tensor.view_as", proposeReshapeAs},
      {"Tensor.permute torch.permute", proposePermute},
      {"torch.transpose", proposeTranspose},
      {"torch.flatten", proposeFlatten},
      {"Tensor.unflatten", proposeUnflatten},
      {"torch.squeeze", proposeSqueeze},
      {"torch.unsqueeze", proposeUnsqueeze},
      {"Tensor.expand Tensor.expand_as", proposeExpand},
      {"Tensor.repeat torch.tile", proposeTile},
      {"torch.repeat_interleave", proposeRepeatInterleave},
      {"torch.flip torch.roll", proposeFlipOrRoll},
      {"torch.cat", [](Sketch& sketch) { proposeConcatenation(sketch, "dim"); }},
      {"torch.stack", proposeStack},
      {"torch.chunk torch.split torch.tensor_split torch.unbind", proposeCut},
      {"Tensor.slice Tensor.slice_copy torch.slice_scatter", proposeSlice},
      {"Tensor.select", proposeSelect},
      {"torch.narrow", proposeNarrow},
      {"torch.gather torch.index_select torch.scatter_add", proposeGather},
      {"Tensor.index", proposeIndex},
      {"Tensor.masked_fill Tensor.fill Tensor.copy", proposeFill},
      {"nn.ChannelShuffle nn.Pixel* F.pixel*", proposeShuffle},
      {"torch.zeros torch.ones torch.full Tensor.new*", proposeCreation},
      {"torch.arange", proposeRange},
  };
  return table;
}

} // namespace rulec::pnnx
