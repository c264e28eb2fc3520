#include "runtime/dialects/tflite/quantization_flow.h"

#include "runtime/dialects/tflite/quantization.h"
#include "runtime/ir/node_facts.h"
#include "runtime/support/error.h"

namespace rulec::tflite_format {
namespace {

constexpr llvm::StringLiteral movingOps =
    "RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE SLICE STRIDED_SLICE GATHER GATHER_ND TILE BROADCAST_TO REVERSE_V2 "
    "REVERSE_SEQUENCE SPLIT SPLIT_V UNPACK PACK CONCATENATION PAD PADV2 MIRROR_PAD DILATE DEPTH_TO_SPACE "
    "SPACE_TO_DEPTH SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND RESIZE_NEAREST_NEIGHBOR DYNAMIC_UPDATE_SLICE SELECT "
    "SELECT_V2 FILL";

/// Their data may differ in dtype, and all of it that is stored as integers has a scale.
constexpr llvm::StringLiteral scalingOps =
    "CONV_2D DEPTHWISE_CONV_2D CONV_3D TRANSPOSE_CONV FULLY_CONNECTED BATCH_MATMUL QUANTIZE DEQUANTIZE";

/// They give plain integers, whatever they read.
constexpr llvm::StringLiteral countingOps = "CAST BITCAST ARG_MAX ARG_MIN SHAPE RANK WHERE BUCKETIZE";

constexpr int64_t unknownAxis = -1;

bool hasScale(const Value& value) { return isQuantized(value) || hasOpaqueQuantization(value); }

/// Nothing is known of what a custom op gives, so any property that the rule sets has the last word.
bool lacksScale(const Value& value) {
  const bool isVouchedFor =
      value.producer()->op().str().starts_with(customPrefix) && setsDialectProperty(value);
  return isInteger(value.type.dtype) && !hasScale(value) && !isVouchedFor;
}

auto dataOperands(const Node& node) { return llvm::make_filter_range(node.operands(), &holdsData); }

/// Scales along an axis follow it through a transpose. No other op is known to keep them in place.
std::optional<Quantization> afterMoving(const Node& node, const Value& data) {
  Quantization quantization = Quantization::of(data);
  if (!isQuantized(data) || hasOpaqueQuantization(data))
    return std::nullopt;
  if (!isQuantizedPerAxis(data))
    return quantization;
  Arena scratch;
  const List<int64_t> perm = node.op().str() == "TRANSPOSE"
                                 ? intsOf(node, "perm", scratch).value_or(List<int64_t>())
                                 : List<int64_t>();
  for (const auto [axis, source] : llvm::enumerate(perm.array())) {
    if (axisIndex(source, perm.size()) == static_cast<size_t>(quantization.axis)) {
      quantization.axis = static_cast<int64_t>(axis);
      return quantization;
    }
  }
  return std::nullopt;
}

/// Nothing unless the op only moves data, all of which is quantized alike.
std::optional<Quantization> movedQuantization(const Node& node) {
  std::optional<Quantization> common;
  if (!isAmong(node.op(), movingOps))
    return common;
  for (const Use& operand : dataOperands(node)) {
    const std::optional<Quantization> moved = afterMoving(node, *operand.value());
    if (!moved || (common && common != moved))
      return std::nullopt;
    common = moved;
  }
  return common;
}

/// Whether its op moves stored numbers to where they mean something else.
bool reinterprets(const Value& result) {
  const std::optional<Quantization> moved = movedQuantization(*result.producer());
  return moved && moved != Quantization::of(result);
}

bool worksOnQuantizedData(const Value& result) {
  const Node& node = *result.producer();
  return hasScale(result) || (isAmong(node.op(), scalingOps) && isFloat(result.type.dtype)) ||
         llvm::any_of(dataOperands(node), [](const Use& operand) { return hasScale(*operand.value()); });
}

llvm::Error checkOperands(const Value& result) {
  const Node& node = *result.producer();
  // What was in the model before is taken as it is.
  for (const Use& operand : dataOperands(node))
    if (const Value& data = *operand.value();
        !data.producer()->isLive() && lacksScale(data) && worksOnQuantizedData(result))
      return failure("operand {} of the new {} is {} and has no scale, although the op computes with one",
                     operand.position() + 1, node.op(), spelling(data.type.dtype));
  return llvm::Error::success();
}

bool needsScale(const Value& result) {
  const Node& node = *result.producer();
  if (isAmong(node.op(), countingOps))
    return false;
  if (isAmong(node.op(), scalingOps))
    return node.op().str() == "QUANTIZE" || worksOnQuantizedData(result);
  return llvm::any_of(node.operands(), [&](const Use& operand) {
    return operand.value() && operand.value()->type.dtype == result.type.dtype && hasScale(*operand.value());
  });
}

llvm::Error settleNewValue(Value& built) {
  const Node& node = *built.producer();
  if (const std::optional<Quantization> moved = movedQuantization(node); moved && !isQuantized(built))
    moved->giveTo(built);
  else if (const Quantization stated = Quantization::of(built);
           stated.scale.size() != stated.zeroPoint.size())
    return failure("the result of the new {} needs a `zero_point` for each `scale`", node.op());
  if (lacksScale(built) && needsScale(built))
    return failure("the result of the new {} is {} and would have no scale; set its `scale` and `zero_point`",
                   node.op(), spelling(built.type.dtype));
  return llvm::Error::success();
}

llvm::Error settleHeir(Value& built, const Value& replaced) {
  const bool isStated = setsDialectProperty(built);
  inheritProperties(built, replaced);
  const Name op = built.producer()->op();
  if (!isStated && reinterprets(built) && !(replaced.producer()->op() == op && reinterprets(replaced)))
    return failure("the new {} only moves data, which is not quantized like the value that it replaces", op);
  return llvm::Error::success();
}

/// The axis of `value` that the scales of `original` run along.
int64_t axisLike(const Value& value, const Value& original) {
  const Node& node = *value.producer();
  const Quantization wanted = Quantization::of(original);
  if (isAmong(node.op(), movingOps)) {
    const std::optional<Quantization> moved = movedQuantization(node);
    return moved && moved->scale.array() == wanted.scale.array() ? moved->axis : unknownAxis;
  }
  const llvm::ArrayRef<Dim> shape = original.type.shape.array();
  if (wanted.axis < 0 || std::cmp_greater_equal(wanted.axis, shape.size()) ||
      value.type.shape.array() != shape)
    return unknownAxis;
  // Unless it is computed from the original itself, two axes of one size may have changed places on the way.
  const bool readsOriginal =
      llvm::any_of(node.operands(), [&](const Use& use) { return use.value() == &original; });
  const bool standsOut =
      llvm::all_of(shape, std::mem_fn(&Dim::isNumber)) && llvm::count(shape, shape[wanted.axis]) == 1;
  return readsOriginal || standsOut ? wanted.axis : unknownAxis;
}

llvm::Error settleStated(Value& built, const Value* replaced) {
  if (hasOpaqueQuantization(built) && !(replaced && hasOpaqueQuantization(*replaced)))
    return failure("a new value cannot take on opaque quantization");
  Quantization stated = Quantization::of(built);
  if (!isQuantizedPerAxis(built) || stated.axis != unknownAxis)
    return llvm::Error::success();
  // By now the operands have their scales too.
  const std::optional<Quantization> known =
      replaced ? Quantization::of(*replaced) : movedQuantization(*built.producer());
  if (!known || known->scale.array() != stated.scale.array())
    return failure(
        "it is not known along which axis the scales of the new {} run; set its `quantized_dimension`",
        built.producer()->isOp() ? built.producer()->op().str() : "constant");
  stated.axis = known->axis;
  stated.giveTo(built);
  return llvm::Error::success();
}

} // namespace

bool holdsData(const Use& operand) {
  const Node& node = *operand.user();
  const Parameter* parameter = node.schema ? node.schema->operandAt(operand.position()) : nullptr;
  return operand.value() && parameter &&
         (parameter->dtypeGroup != 0 ||
          (isAmong(node.op(), scalingOps) && parameter->kind != ArgumentKind::Ints));
}

void takeQuantization(Value& value, const Value& original) {
  Quantization quantization = Quantization::of(original);
  if (isQuantizedPerAxis(original))
    quantization.axis = axisLike(value, original);
  copyProperties(value, original, quantizationProperties());
  quantization.giveTo(value);
}

llvm::Error settleQuantization(Value& built, const Value* replaced) {
  if (llvm::Error error = settleStated(built, replaced))
    return error;
  if (llvm::Error error = replaced ? settleHeir(built, *replaced) : settleNewValue(built))
    return error;
  return checkOperands(built);
}

} // namespace rulec::tflite_format
