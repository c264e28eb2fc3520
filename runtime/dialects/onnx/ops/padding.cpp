// Ops that add to the ends of axes, or crop them.
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"

#include <llvm/ADT/StringSwitch.h>

namespace rulec::onnx_format {
namespace {

Default paddedAxes(const Node& node, Arena& arena) {
  const Count pads = gives(node, "axes") ? std::nullopt : lengthOf(node, "pads", arena);
  return pads && !rankOf(node) ? firstAxes(*pads / 2, arena) : everyAxis(node, arena);
}

bool inferPad(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> pads = site.list("pads");
  const std::optional<Axes> axes = result ? site.axes(result->size()) : std::nullopt;
  if (!axes || !pads || pads->size() != 2 * axes->size())
    return false;
  for (const auto [i, axis] : llvm::enumerate(*axes))
    (*result)[axis] = site.dims.add((*result)[axis], site.dims.add((*pads)[i], (*pads)[i + axes->size()]));
  return site.yield(*result);
}

MaybeTensor padValue(Call& call) {
  if (call.version() < 11)
    return kernels::storeAs(kernels::fromFloats({}, call.real("value")), call[0].dtype());
  const Tensor* value = call.optionalOperand(2);
  return value ? *value : kernels::zeroOf(call[0].dtype());
}

MaybeTensor computePad(Call& call) {
  using kernels::PadMode;
  const auto mode = llvm::StringSwitch<std::optional<PadMode>>(call.text("mode"))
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

} // namespace

llvm::ArrayRef<OpRecord> paddingOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Pad",
       .traits = movesData,
       .parameters = {note("pads", Kind::Ints), note("axes", Kind::Ints).defaultsTo(paddedAxes),
                      note("constant_value", Kind::Float).formerly("value").defaultsTo(0.0)},
       .infer = inferPad,
       .compute = computePad},
      {.ops = "CenterCropPad",
       .parameters = {note("shape", Kind::Ints), note("axes", Kind::Ints).defaultsTo(everyAxis)}},
  };
  return records;
}

} // namespace rulec::onnx_format
