// Norms and softmax.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/dialects/onnx/ops/support/formula.h"

namespace rulec::onnx_format {
namespace {

bool normalizesAlongAxis(Site& site) {
  const std::optional<Dims> shape = site.shape();
  return shape && site.node.results().size() == 1 && site.axis(shape->size()) && site.yield(*shape);
}

template <bool isLog> MaybeTensor softmax(Call& call) {
  const Tensor& x = call[0];
  const std::optional<int64_t> axis = kernels::resolveIndex(call.integer("axis"), x.rank());
  if (!axis)
    return std::nullopt;
  const Shape axes = call.version() < 13 ? kernels::axesFrom(*axis, x.rank()) : Shape{*axis};
  const Formula f(call);
  const MaybeTensor shifted = f(ops::subtract, x, f(byMax, x, axes));
  const MaybeTensor powers = f(ops::exp, shifted);
  const MaybeTensor total = f(bySum, powers, axes);
  return f.result(isLog ? f(ops::subtract, shifted, f(ops::log, total)) : f(ops::divide, powers, total));
}

llvm::Error checkLayerNorm(Site& site) {
  const std::optional<List<Dim>> shape = shapeOf(site.node, 0);
  return shape ? checkBetween(site, "axis", -std::ssize(*shape), std::ssize(*shape)) : llvm::Error::success();
}

/// For ops that ONNX defines by a function body alone, in some versions at least.
bool keepsType(Site& site) {
  site.types.front() = site.node.operand(0)->type;
  return true;
}

/// Statistics that are large belong to readings, which it centres.
Influence influenceInBatchNorm(const Use& operand) {
  return operand.position() == 0 && influence::as<arithmetic::sum>(operand) == Jumps ? NormalizedInGroups
                                                                                     : Carried;
}

} // namespace

llvm::ArrayRef<OpRecord> normalizationOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Softmax", .infer = normalizesAlongAxis, .compute = softmax<false>, .accepts = Accepts::Finite},
      {.ops = "LogSoftmax",
       .infer = normalizesAlongAxis,
       .compute = softmax<true>,
       .accepts = Accepts::Finite},
      {.ops = "LayerNormalization",
       .check = checkLayerNorm,
       .infer = normalizesAlongAxis,
       .influence = influence::rowNorm},
      {.ops = "BatchNormalization",
       .parameters = {note("input_mean", Kind::Tensor).formerly("mean"),
                      note("input_var", Kind::Tensor).formerly("var"),
                      note("spatial", Kind::Int).whereMissing(1),
                      note("training_mode", Kind::Int).whereMissing(0)},
       .influence = influenceInBatchNorm},
      {.ops = "InstanceNormalization", .influence = influence::otherNorm},
      {.ops = "GroupNormalization MeanVarianceNormalization",
       .infer = keepsType,
       .influence = influence::otherNorm},
  };
  return records;
}

} // namespace rulec::onnx_format
