// Arithmetic, rounding and clipping, element by element.
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/elements.h"

#include <cmath>
#include <limits>

namespace rulec::onnx_format {
namespace {

Dim negatedDim(Site& site, Dim x) { return site.dims.subtract(zero, x); }
Dim absoluteDim(Site& site, Dim x) { return site.dims.max(x, negatedDim(site, x)); }

/// Towards zero. No run divides by zero.
Dim quotientOfDims(Site& site, Dim a, Dim b) {
  if (const Dim exact = site.dims.divideExactly(a, b); !exact.isUnknown())
    return exact;
  const bool flipsA = !site.isNonNegative(a);
  const bool flipsB = !site.isNonNegative(b);
  const Dim dividend = flipsA ? negatedDim(site, a) : a;
  const Dim divisor = flipsB ? negatedDim(site, b) : b;
  if (!site.isNonNegative(dividend) || !site.isNonNegative(divisor))
    return {};
  const Dim quotient = site.dims.floorDivide(dividend, divisor);
  return flipsA == flipsB ? quotient : negatedDim(site, quotient);
}

Dim remainderOfDims(Site& site, Dim a, Dim b) {
  if (site.integer("fmod") == 0)
    return site.dims.modulo(a, b);
  return on_dims::subtract(site, a, on_dims::multiply(site, b, quotientOfDims(site, a, b)));
}

MaybeTensor foldOperands(const kernels::BinaryOp& op, Call& call) {
  MaybeTensor result = call[0];
  for (size_t i = 1; result && i < call.node().operands().size(); ++i)
    result = kernels::apply(op, *result, call[i], result->dtype(), call.limits());
  return result;
}

template <const kernels::BinaryOp& op> MaybeTensor variadic(Call& call) { return foldOperands(op, call); }

MaybeTensor computeMean(Call& call) {
  const MaybeTensor sum = foldOperands(ops::add, call);
  const auto count = static_cast<double>(call.node().operands().size());
  return sum ? kernels::mapFloats([count](double x) { return x / count; }, *sum, sum->dtype(), call.limits())
             : std::nullopt;
}

/// ONNX Runtime takes some integer ops through double, which is exact only this far.
bool survivesDouble(const Tensor& tensor) { return isFloat(tensor.dtype()) || isSmallerThan(tensor, 0x1p53); }

MaybeTensor computeMod(Call& call) {
  if (!call.flag("fmod"))
    return isFloat(call[0].dtype()) ? std::nullopt : binary<ops::modulo>(call);
  return survivesDouble(call[0]) && survivesDouble(call[1]) ? binary<ops::remainder>(call) : std::nullopt;
}

MaybeTensor computePow(Call& call) {
  MaybeTensor result = binary<ops::power>(call);
  return result && survivesDouble(*result) ? result : std::nullopt;
}

double reciprocal(double x) { return 1 / x; }

bool isMeanOfRows(const Value* mean, const Value& rows) {
  const Node* node = mean ? mean->producer() : nullptr;
  if (!node || !node->isOp() || node->op().str() != "ReduceMean" || node->operand(0) != &rows)
    return false;
  Arena arena;
  const llvm::ArrayRef<int64_t> axes = intsOf(*node, "axes", arena).value_or(List<int64_t>()).array();
  return llvm::is_contained(axes, -1) || llvm::is_contained(axes, std::ssize(rows.type.shape) - 1);
}

Influence influenceInSub(const Use& operand) {
  return isMeanOfRows(operand.user()->operand(1), *operand.value())
             ? Centred
             : influence::as<arithmetic::difference>(operand);
}

// Clip

/// The largest finite number of `dtype`, if a double holds it exactly.
std::optional<double> largestNumberOf(DType dtype) {
  switch (dtype) {
  case DType::F16:
    return 0x1.ffcp15;
  case DType::BF16:
    return 0x1.fep127;
  case DType::F32:
    return std::numeric_limits<float>::max();
  case DType::F64:
    return std::numeric_limits<double>::max();
  default:
    if (!isInteger(dtype) || bitWidth(dtype) > 32)
      return std::nullopt;
    return std::ldexp(1.0, static_cast<int>(bitWidth(dtype)) - isSigned(dtype)) - 1;
  }
}

DType dtypeOfData(const Node& node) { return node.operand(0) ? node.operand(0)->type.dtype : DType::Unknown; }

Default upperBound(const Node& node, Arena& /*arena*/) {
  const std::optional<double> bound = largestNumberOf(dtypeOfData(node));
  return bound ? Default(toWord(*bound)) : std::nullopt;
}

Default lowerBound(const Node& node, Arena& /*arena*/) {
  const DType dtype = dtypeOfData(node);
  if (isInteger(dtype))
    return toWord(isSigned(dtype) ? -std::ldexp(1.0, static_cast<int>(bitWidth(dtype)) - 1) : 0.0);
  const std::optional<double> bound = largestNumberOf(dtype);
  return bound ? Default(toWord(-*bound)) : std::nullopt;
}

MaybeTensor computeClip(Call& call) {
  MaybeTensor result = call[0];
  const auto bound = [&](const kernels::BinaryOp& op, llvm::StringRef name, size_t position, double absent) {
    MaybeTensor limit;
    if (call.version() < 11)
      limit = kernels::fromFloats({}, call.has(name) ? call.real(name) : absent);
    else if (const Tensor* operand = call.optionalOperand(position))
      limit = *operand;
    if (result && limit)
      result = limit->elementCount() == 1
                   ? kernels::apply(op, *result, limit->withShape({}), result->dtype(), call.limits())
                   : std::nullopt;
  };
  bound(ops::maximum, "min", 1, std::numeric_limits<float>::lowest());
  bound(ops::minimum, "max", 2, std::numeric_limits<float>::max());
  // Runtimes differ on whether a bound that is left out clips an infinity.
  return result && kernels::isFinite(*result) ? result : std::nullopt;
}

Influence influenceInClip(const Use& operand) {
  Arena arena;
  const auto least = readArgumentAs<double>(*operand.user(), Name("min"), ArgumentKind::Float, arena);
  return least >= 0 && operand.position() == 0 ? Rectified : Carried;
}

} // namespace

llvm::ArrayRef<OpRecord> arithmeticOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Add",
       .traits = commutes,
       .infer = combines<on_dims::add>,
       .compute = binary<ops::add>,
       .isExact = unlessNarrow},
      {.ops = "Sub",
       .infer = combines<on_dims::subtract>,
       .compute = binary<ops::subtract>,
       .isExact = unlessNarrow,
       .influence = influenceInSub},
      {.ops = "Mul",
       .traits = commutes,
       .infer = combines<on_dims::multiply>,
       .compute = binary<ops::multiply>,
       .isExact = unlessNarrow},
      {.ops = "Div",
       .infer = combines<quotientOfDims>,
       .compute = binary<ops::divide>,
       .isExact = unlessNarrow},
      {.ops = "Mod", .infer = combines<remainderOfDims>, .compute = computeMod},
      {.ops = "Pow", .infer = broadcasts, .compute = computePow},
      {.ops = "Sum",
       .traits = commutes,
       .infer = broadcasts,
       .compute = variadic<ops::add>,
       .influence = influence::as<arithmetic::sum>},
      {.ops = "Mean",
       .traits = commutes,
       .infer = broadcasts,
       .compute = computeMean,
       .influence = influence::as<arithmetic::sum>},
      {.ops = "Min",
       .traits = commutes,
       .infer = combines<on_dims::lesser>,
       .compute = variadic<ops::minimum>,
       .accepts = Accepts::NoNaN},
      {.ops = "Max",
       .traits = commutes,
       .infer = combines<on_dims::greater>,
       .compute = variadic<ops::maximum>,
       .accepts = Accepts::NoNaN},
      {.ops = "Clip",
       .parameters = {note("min", Kind::Float).defaultsTo(lowerBound),
                      note("max", Kind::Float).defaultsTo(upperBound)},
       .infer = keepsShape,
       .compute = computeClip,
       .accepts = Accepts::NoNaN,
       .influence = influenceInClip},

      {.ops = "Neg", .infer = maps<negatedDim>, .compute = unary<ops::negate>, .isExact = always},
      {.ops = "Abs", .infer = maps<absoluteDim>, .compute = unary<ops::abs>, .isExact = always},
      {.ops = "Sign", .compute = unary<ops::sign>, .accepts = Accepts::NoNaN},
      {.ops = "Floor", .infer = keepsShape, .compute = unary<ops::floor>, .isExact = always},
      {.ops = "Ceil", .infer = keepsShape, .compute = unary<ops::ceil>, .isExact = always},
      {.ops = "Round", .infer = keepsShape, .compute = unary<ops::roundToEven>, .isExact = always},
      {.ops = "Sqrt", .infer = keepsShape, .compute = unary<ops::sqrt>, .isExact = unlessNarrow},
      {.ops = "Reciprocal", .infer = keepsShape, .compute = math<reciprocal>, .isExact = unlessNarrow},
  };
  return records;
}

} // namespace rulec::onnx_format
