// Ops that keep the elements and their order, under another shape.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/ir/geometry.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

/// It also passes on sequences and optionals, which are left to ONNX.
bool inferIdentity(Site& site) {
  return site.node.operand(0)->type.dtype != DType::Opaque && mapElements(site, on_dims::same);
}

MaybeTensor computeIdentity(Call& call) { return call[0]; }

// Reshape

geometry::Zero meaningOfZero(bool allowsZero) {
  return allowsZero ? geometry::Zero::Stays : geometry::Zero::CopiesInput;
}

bool inferReshape(Site& site) {
  const std::optional<Dims> target = site.list("shape");
  const std::optional<int64_t> allowsZero = site.integer("allowzero");
  if (!target || !allowsZero)
    return false;
  geometry::Reshape reshape{site.shape(), *target, meaningOfZero(*allowsZero == 1)};
  // ONNX's inference reads any other `allowzero` as 1, and ONNX Runtime as 0. Without the input, a size that
  // may be 0 stays unknown, and so does all that would follow from it.
  const auto mayBeZero = [&](Dim size) { return site.dims.equal(size, zero) != false; };
  if (*allowsZero != 0 && *allowsZero != 1 && llvm::any_of(*target, mayBeZero))
    reshape.input.reset();
  if (geometry::isMalformed(reshape, site.dims))
    return false;

  Dims result = geometry::statedSizes(reshape, site.dims);
  const bool hasOpenSize = llvm::is_contained(*target, Dim::number(-1));
  if (hasOpenSize)
    for (const Dim size : result)
      site.requirePositive(size);
  // The number of elements gives away one unknown size, also one that is computed.
  const auto isSettled = [&](Dim size) { return size.isUnknown() || site.isPositive(size); };
  if (reshape.input && llvm::count(result, Dim()) == 1 && (hasOpenSize || llvm::all_of(result, isSettled))) {
    const size_t open = llvm::find(result, Dim()) - result.begin();
    const auto [dividend, divisor] = geometry::remainingSize(*reshape.input, result, open, site.dims);
    site.requireDivisible(dividend, divisor);
    result[open] = site.dims.floorDivide(dividend, divisor);
  }
  return site.yield(result, site.elements());
}

MaybeTensor computeReshape(Call& call) {
  return geometry::reshapeTensor(call[0], call.integers("shape"), meaningOfZero(call.flag("allowzero")),
                                 call.dims());
}

// Flatten

/// Unlike other axes, it may be the rank.
std::optional<size_t> flattenAxis(std::optional<int64_t> axis, size_t rank) {
  return axis == static_cast<int64_t>(rank) ? rank : axisIndex(axis, rank);
}

bool inferFlatten(Site& site) {
  const std::optional<Dims> input = site.shape();
  if (!input)
    return false;
  const std::optional<size_t> axis = flattenAxis(site.integer("axis"), input->size());
  const llvm::ArrayRef<Dim> sizes = *input;
  return axis &&
         site.yield({site.dims.product(sizes.take_front(*axis)), site.dims.product(sizes.drop_front(*axis))},
                    site.elements());
}

MaybeTensor computeFlatten(Call& call) {
  const Ints shape = call[0].shape();
  const std::optional<size_t> axis = flattenAxis(call.integer("axis"), shape.size());
  if (!axis)
    return std::nullopt;
  return call[0].withShape(
      {kernels::product(shape.take_front(*axis)), kernels::product(shape.drop_front(*axis))});
}

// Squeeze

Default axesOfSizeOne(const Node& node, Arena& arena) {
  const std::optional<List<Dim>> shape = shapeOf(node, 0);
  if (!shape || !llvm::all_of(shape->array(), std::mem_fn(&Dim::isNumber)))
    return std::nullopt;
  llvm::SmallVector<int64_t> axes;
  for (size_t axis = 0; axis < shape->size(); ++axis)
    if ((*shape)[axis].value() == 1)
      axes.push_back(static_cast<int64_t>(axis));
  return toWord(List<int64_t>::copy(arena, axes));
}

bool inferSqueeze(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Axes> axes = input ? site.axes(input->size()) : std::nullopt;
  if (!axes || axes->empty())
    return false;
  Dims result;
  for (const auto [axis, size] : llvm::enumerate(*input))
    if (!llvm::is_contained(*axes, axis))
      result.push_back(size);
    else if (size.isNumber() && size != one)
      return false;
    else
      site.requireEqual(size, one);
  return site.yield(result, site.elements());
}

/// ONNX Runtime takes an empty list of axes for an absent one, and ONNX for no axes.
void correctSqueeze(Site& site) {
  const std::optional<List<int64_t>> axes = site.constants("axes");
  if (!axes || (axes->empty() && site.has("axes")))
    forgetShapes(site);
  correctOldAxes(site);
}

/// Stands in a shape for an axis that is yet to be dropped or filled in.
constexpr int64_t placeholder = -1;

MaybeTensor computeSqueeze(Call& call) {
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

// Unsqueeze

llvm::Error checkUnsqueeze(Site& site) {
  const std::optional<List<int64_t>> axes = site.constants("axes");
  const Count rank = rankOf(site.node);
  if (axes && rank && !kernels::resolveAxes(axes->array(), *rank + axes->size()))
    return failure("'axes' must be distinct axes of the result");
  return llvm::Error::success();
}

bool inferUnsqueeze(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> added = site.list("axes");
  std::optional<Axes> axes = result && added ? site.axes(result->size() + added->size()) : std::nullopt;
  if (!axes)
    return false;
  llvm::sort(*axes);
  for (const size_t axis : *axes)
    result->insert(result->begin() + axis, one);
  return site.yield(*result, site.elements());
}

MaybeTensor computeUnsqueeze(Call& call) {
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

} // namespace

llvm::ArrayRef<OpRecord> reshapingOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Identity", .traits = movesData, .infer = inferIdentity, .compute = computeIdentity},
      {.ops = "Reshape",
       .traits = movesData,
       .parameters = {note("shape", Kind::Ints), note("allowzero", Kind::Int).whereMissing(0)},
       .infer = inferReshape,
       .compute = computeReshape},
      {.ops = "Flatten",
       .traits = movesData,
       .infer = inferFlatten,
       .correct = correctOldAxes,
       .compute = computeFlatten},
      {.ops = "Squeeze",
       .traits = movesData,
       .parameters = {note("axes", Kind::Ints).defaultsTo(axesOfSizeOne)},
       .infer = inferSqueeze,
       .correct = correctSqueeze,
       .compute = computeSqueeze},
      {.ops = "Unsqueeze",
       .traits = movesData,
       .parameters = {note("axes", Kind::Ints)},
       .check = checkUnsqueeze,
       .infer = inferUnsqueeze,
       .correct = correctOldAxes,
       .compute = computeUnsqueeze},
  };
  return records;
}

} // namespace rulec::onnx_format
