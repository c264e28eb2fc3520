// Comparisons, logic, the ops on bits, and Where.
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/support/error.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

using on_dims::truth;

Dim invert(Site& site, Dim x) { return site.dims.subtract(one, x); }
Dim isEqual(Site& site, Dim a, Dim b) { return truth(site.dims.equal(a, b)); }
Dim isLess(Site& site, Dim a, Dim b) { return truth(site.dims.less(a, b)); }
Dim isGreater(Site& site, Dim a, Dim b) { return isLess(site, b, a); }
Dim isAtMost(Site& site, Dim a, Dim b) { return invert(site, isLess(site, b, a)); }
Dim isAtLeast(Site& site, Dim a, Dim b) { return invert(site, isLess(site, a, b)); }
Dim differs(Site& site, Dim a, Dim b) { return invert(site, isEqual(site, a, b)); }
Dim both(Site& site, Dim a, Dim b) { return a == zero || b == zero ? zero : site.dims.min(a, b); }
Dim eitherOf(Site& site, Dim a, Dim b) { return a == one || b == one ? one : site.dims.max(a, b); }

/// ONNX defines LessOrEqual and GreaterOrEqual by a function body alone in opset 12, and so checks nothing
/// there.
llvm::Error checkBroadcast(Site& site) {
  const std::optional<List<Dim>> left = shapeOf(site.node, 0);
  const std::optional<List<Dim>> right = shapeOf(site.node, 1);
  if (left && right && !broadcastShapes(left->array(), right->array(), site.dims))
    return failure("the shapes of its operands do not broadcast");
  return llvm::Error::success();
}

template <const kernels::BinaryOp& op> MaybeTensor comparison(Call& call) {
  return kernels::apply(op, call[0], call[1], DType::Bool, call.limits());
}

MaybeTensor computeIsInf(Call& call) {
  const bool negative = call.flag("detect_negative");
  const bool positive = call.flag("detect_positive");
  return kernels::mapFloats([=](double x) { return std::isinf(x) && (x > 0 ? positive : negative); }, call[0],
                            DType::Bool, call.limits());
}

MaybeTensor computeIsNaN(Call& call) {
  return kernels::mapFloats([](double x) { return std::isnan(x); }, call[0], DType::Bool, call.limits());
}

MaybeTensor computeBitShift(Call& call) {
  const llvm::StringRef direction = call.text("direction");
  if (!isSmallerThan(call[1], bitWidth(call[0].dtype())))
    return std::nullopt;
  if (direction == "LEFT")
    return binary<ops::shiftLeft>(call);
  return direction == "RIGHT" ? binary<ops::shiftRight>(call) : std::nullopt;
}

bool inferWhere(Site& site) {
  const std::optional<Dims> shape = commonShape(site);
  if (!shape)
    return false;
  const std::optional<Dims> conditions = broadcastElements(site, 0, *shape);
  const std::optional<Dims> ifTrue = broadcastElements(site, 1, *shape);
  const std::optional<Dims> ifFalse = broadcastElements(site, 2, *shape);
  if (!conditions || !ifTrue || !ifFalse)
    return site.yield(*shape);
  Dims elements;
  for (const auto [condition, a, b] : llvm::zip_equal(*conditions, *ifTrue, *ifFalse))
    elements.push_back(condition == zero ? b : condition == one || a == b ? a : Dim());
  return site.yield(*shape, elements);
}

MaybeTensor computeWhere(Call& call) { return kernels::select(call[0], call[1], call[2], call.limits()); }

} // namespace

llvm::ArrayRef<OpRecord> logicOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Equal",
       .traits = commutes,
       .infer = combines<isEqual>,
       .compute = comparison<ops::equal>,
       .influence = influence::jump},
      {.ops = "Less",
       .infer = combines<isLess>,
       .compute = comparison<ops::less>,
       .influence = influence::jump},
      {.ops = "Greater",
       .infer = combines<isGreater>,
       .compute = comparison<ops::greater>,
       .influence = influence::jump},
      {.ops = "LessOrEqual",
       .check = checkBroadcast,
       .infer = combines<isAtMost>,
       .compute = comparison<ops::lessEqual>,
       .influence = influence::jump},
      {.ops = "GreaterOrEqual",
       .check = checkBroadcast,
       .infer = combines<isAtLeast>,
       .compute = comparison<ops::greaterEqual>,
       .influence = influence::jump},
      {.ops = "IsInf", .infer = keepsShape, .compute = computeIsInf, .influence = influence::lost},
      {.ops = "IsNaN", .infer = keepsShape, .compute = computeIsNaN, .influence = influence::lost},

      {.ops = "Not", .infer = maps<invert>, .compute = unary<ops::logicalNot>},
      {.ops = "And", .traits = commutes, .infer = combines<both>, .compute = binary<ops::bitAnd>},
      {.ops = "Or", .traits = commutes, .infer = combines<eitherOf>, .compute = binary<ops::bitOr>},
      {.ops = "Xor", .traits = commutes, .infer = combines<differs>, .compute = binary<ops::bitXor>},
      {.ops = "Where",
       .traits = movesData,
       .infer = inferWhere,
       .compute = computeWhere,
       .influence = positional<Lost, Carried>},

      {.ops = "BitwiseNot", .compute = unary<ops::bitNot>},
      {.ops = "BitwiseAnd", .traits = commutes, .infer = broadcasts, .compute = binary<ops::bitAnd>},
      {.ops = "BitwiseOr", .traits = commutes, .infer = broadcasts, .compute = binary<ops::bitOr>},
      {.ops = "BitwiseXor", .traits = commutes, .infer = broadcasts, .compute = binary<ops::bitXor>},
      {.ops = "BitShift", .infer = broadcasts, .compute = computeBitShift},
  };
  return records;
}

} // namespace rulec::onnx_format
