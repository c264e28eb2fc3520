// Ops that reorder or repeat all elements.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/movement.h"

namespace rulec::onnx_format {
namespace {

// Transpose

Default reversedAxes(const Node& node, Arena& arena) {
  const Count rank = rankOf(node);
  return intList(rank, arena, [&](size_t axis) { return static_cast<int64_t>(*rank - 1 - axis); });
}

bool inferTranspose(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Numbers> given = site.numbers("perm");
  const std::optional<Axes> perm = input ? site.axes(input->size(), "perm") : std::nullopt;
  if (!perm || perm->size() != input->size() || !llvm::equal(*perm, Axes(given->begin(), given->end())))
    return false;
  const std::optional<Dims> data = site.someElements();
  const Numbers ownStrides = data ? stridesOf(*input) : Numbers(input->size());
  Dims result;
  Numbers strides;
  for (const size_t axis : *perm) {
    result.push_back((*input)[axis]);
    strides.push_back(ownStrides[axis]);
  }
  return site.yield(result, data ? viewOf(*data, result, 0, strides) : std::nullopt);
}

MaybeTensor computeTranspose(Call& call) {
  return call.has("perm") ? kernels::transpose(call[0], call.integers("perm"), call.limits())
                          : kernels::reverseAxes(call[0], call.limits());
}

// DepthToSpace and SpaceToDepth

llvm::Error checkBlockSize(Site& site) { return checkBetween(site, "blocksize", 1); }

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

MaybeTensor computeDepthToSpace(Call& call) {
  const std::optional<int64_t> block = blockSizeOf(call);
  if (!block)
    return std::nullopt;
  const Ints in = call[0].shape();
  const int64_t depth = in[1] / (*block * *block);
  const Shape out{in[0], depth, in[2] * *block, in[3] * *block};
  const llvm::StringRef mode = call.text("mode");
  if (mode == "DCR")
    return rearrange(call, {in[0], *block, *block, depth, in[2], in[3]}, {0, 3, 4, 1, 5, 2}, out);
  return mode == "CRD"
             ? rearrange(call, {in[0], depth, *block, *block, in[2], in[3]}, {0, 1, 4, 2, 5, 3}, out)
             : std::nullopt;
}

MaybeTensor computeSpaceToDepth(Call& call) {
  const std::optional<int64_t> block = blockSizeOf(call);
  if (!block)
    return std::nullopt;
  const Ints in = call[0].shape();
  const int64_t height = in[2] / *block;
  const int64_t width = in[3] / *block;
  return rearrange(call, {in[0], in[1], height, *block, width, *block}, {0, 3, 5, 1, 2, 4},
                   {in[0], in[1] * *block * *block, height, width});
}

// Expand

bool inferExpand(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Dims> target = site.list("shape");
  const std::optional<Dims> result = input && target ? site.broadcast(*input, *target) : std::nullopt;
  return result && site.yield(*result, broadcastElements(site, 0, *result));
}

MaybeTensor computeExpand(Call& call) {
  const std::optional<Shape> shape = kernels::broadcastShapes(call[0].shape(), call.integers("shape"));
  return shape ? kernels::broadcastTo(call[0], *shape, call.limits()) : std::nullopt;
}

// Tile

bool inferTile(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> repeats = site.list("repeats");
  if (!result || !repeats || repeats->size() != result->size())
    return false;
  for (auto [size, count] : llvm::zip_equal(*result, *repeats))
    size = site.dims.multiply(size, count);
  return site.yield(*result);
}

MaybeTensor computeTile(Call& call) {
  return kernels::tile(call[0], call.integers("repeats"), call.limits());
}

} // namespace

llvm::ArrayRef<OpRecord> rearrangingOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Transpose",
       .traits = movesData,
       .parameters = {note("perm", Kind::Ints).defaultsTo(reversedAxes)},
       .infer = inferTranspose,
       .compute = computeTranspose},
      {.ops = "DepthToSpace",
       .traits = movesData,
       .parameters = {note("mode", Kind::Str).whereMissing("DCR")},
       .check = checkBlockSize,
       .compute = computeDepthToSpace},
      {.ops = "SpaceToDepth", .traits = movesData, .compute = computeSpaceToDepth},
      {.ops = "Expand",
       .traits = movesData,
       .parameters = {note("shape", Kind::Ints)},
       .infer = inferExpand,
       .compute = computeExpand},
      {.ops = "Tile",
       .traits = movesData,
       .parameters = {note("repeats", Kind::Ints)},
       .infer = inferTile,
       .compute = computeTile},
  };
  return records;
}

} // namespace rulec::onnx_format
