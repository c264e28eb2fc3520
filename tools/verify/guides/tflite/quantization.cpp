// The dtypes, scales and zero points that the converter gives to the values around an op.
#include "runtime/dialects/tflite/quantization.h"

#include "runtime/ir/node_facts.h"
#include "tools/verify/guides/tflite/proposals.h"

#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <cmath>

namespace rulec::guides::for_tflite {
namespace {

using tflite_format::Quantization;

/// Their kernels take the stored numbers as they are, so the converter gives all their data one scale.
constexpr llvm::StringLiteral opsOfOneScale =
    "RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE SLICE STRIDED_SLICE GATHER* TILE BROADCAST_TO REVERSE_* SPLIT* "
    "UNPACK PACK "
    "CONCATENATION PAD PADV2 MIRROR_PAD DILATE DEPTH_TO_SPACE SPACE_TO_* BATCH_TO_SPACE_ND RESIZE_* "
    "DYNAMIC_UPDATE_SLICE SELECT* FILL MAXIMUM MINIMUM AVERAGE_POOL_2D MAX_POOL_2D REDUCE_MAX REDUCE_MIN "
    "MATRIX_* "
    "SCATTER_ND ONE_HOT TOPK_V2 ZEROS_LIKE";
constexpr llvm::StringLiteral opsWithWeights = "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED";
constexpr llvm::StringLiteral opsOfPlainResults =
    "EQUAL NOT_EQUAL LESS* GREATER* ARG_* SHAPE RANK WHERE CAST BITCAST DEQUANTIZE";
/// The names of operands.
constexpr llvm::StringLiteral indexOperands = "indices ids seq_lengths start_indices segment_ids";

bool isQuantizable(DType dtype) { return dtype == DType::I8 || dtype == DType::U8 || dtype == DType::I16; }

ElementRange rangeOf(DType dtype) {
  const double count = std::ldexp(1.0, static_cast<int>(std::min(bitWidth(dtype), 32U)));
  const double lowest = isSigned(dtype) ? -count / 2 : 0;
  return {lowest, lowest + count - 1, /*isSpanned=*/true};
}

Properties quantized(std::vector<double> scales, double zeroPoint, int64_t axis = 0) {
  Properties properties;
  properties.numbers["zero_point"].assign(scales.size(), zeroPoint);
  properties.numbers["scale"] = std::move(scales);
  if (axis != 0)
    properties.numbers["quantized_dimension"] = {static_cast<double>(axis)};
  return properties;
}

std::vector<double> scalesOf(const Description& value) {
  const auto found = value.properties.numbers.find("scale");
  return found == value.properties.numbers.end() ? std::vector<double>() : found->second;
}

/// From a scale and a zero point as they would be for i8.
Properties inDType(DType dtype, double scale, double zeroPoint) {
  return dtype == DType::I16 ? quantized({scale / 256}, 0)
                             : quantized({scale}, zeroPoint + (dtype == DType::U8 ? 128 : 0));
}

/// There are few, and one is common, so that values far apart have a chance to agree.
Properties drawQuantization(Sketch& sketch, DType dtype) {
  if (sketch.chance(30))
    return inDType(dtype, 0.0625, -5);
  const double scale = sketch.oneOf({0.02, 0.05, 0.0625, 0.125, 0.25, 1.0});
  return inDType(dtype, scale, sketch.oneOf({0, 0, 0, -128, -5, 20}));
}

/// For the ops whose results lie in a known range.
std::optional<Properties> fixedQuantization(Name op, DType dtype) {
  if (isListed(op, "LOGISTIC SOFTMAX"))
    return dtype == DType::I16 ? quantized({0x1p-15}, 0) : inDType(dtype, 0x1p-8, -128);
  if (isListed(op, "TANH L2_NORMALIZATION"))
    return inDType(dtype, 0x1p-7, 0);
  return op.str() == "LOG_SOFTMAX" ? std::optional(inDType(dtype, 0x1p-4, 127)) : std::nullopt;
}

void quantize(Description& value, DType dtype, Properties properties) {
  if (!value.isOpen)
    return;
  value.dtype = dtype;
  value.range = rangeOf(dtype);
  value.properties = std::move(properties);
}

void retype(Description& value, DType dtype) {
  if (!value.isOpen)
    return;
  value.dtype = dtype;
  if (value.range.isSpanned)
    value.range = {};
}

/// Symmetric, and often with a scale for each place along `axis`.
void quantizeWeights(Sketch& sketch, Description& weights, int64_t axis) {
  const Shape& shape = *weights.shape;
  const bool isPerAxis = axis < std::ssize(shape) && shape[axis] > 1 && sketch.chance(50);
  std::vector<double> scales(isPerAxis ? shape[axis] : 1);
  for (double& scale : scales)
    scale = sketch.oneOf({0.004, 0.0078125, 0.01, 0.02});
  quantize(weights, DType::I8, quantized(std::move(scales), 0, isPerAxis ? axis : 0));
  weights.range.low = -127;
}

void describeLayer(Sketch& sketch, llvm::MutableArrayRef<Description> operands, const Description& input) {
  const llvm::StringRef op = sketch.schema().name.str();
  Description& weights = operands[1];
  const bool isQuantized = !scalesOf(input).empty();
  if (weights.isOpen && input.dtype == DType::U8)
    quantize(weights, DType::U8, inDType(DType::U8, 0.01, sketch.oneOf({0, -8, 11})));
  else if (weights.isOpen && (isQuantized || (weights.isConstant && sketch.chance(8))))
    quantizeWeights(sketch, weights, op == "DEPTHWISE_CONV_2D" ? 3 : 0);
  else
    retype(weights, input.dtype);

  const size_t position = op == "TRANSPOSE_CONV" ? 3 : 2;
  if (position >= operands.size() || !operands[position].isOpen)
    return;
  Description& bias = operands[position];
  if (!isQuantized)
    return retype(bias, input.dtype);
  std::vector<double> scales = scalesOf(weights);
  for (double& scale : scales)
    scale = static_cast<float>(scale) * static_cast<float>(scalesOf(input).front());
  quantize(bias, input.dtype == DType::I16 ? DType::I64 : DType::I32, quantized(std::move(scales), 0));
  bias.range = {-3000, 3000, /*isSpanned=*/true};
}

/// The scales of a constant follow their axis through a TRANSPOSE.
Properties afterMoving(Sketch& sketch, const Description& data) {
  Properties properties = data.properties;
  const std::optional<Ints> perm = sketch.settledInts("perm");
  if (!perm || scalesOf(data).size() <= 1)
    return properties;
  std::vector<double>& axis = properties.numbers["quantized_dimension"];
  const auto source = static_cast<int64_t>(axis.empty() ? 0 : axis.front());
  const auto* found =
      llvm::find_if(*perm, [&](int64_t each) { return wrapAxis(each, std::ssize(*perm)) == source; });
  axis = {static_cast<double>(found - perm->begin())};
  return properties;
}

void describeConversion(Sketch& sketch, Description& input, Description& result) {
  const llvm::StringRef op = sketch.schema().name.str();
  const DType stored = isQuantizable(input.dtype) && sketch.chance(70)
                           ? input.dtype
                           : sketch.oneOf({DType::I8, DType::I8, DType::I8, DType::U8, DType::I16});
  if (op == "CAST") {
    using enum DType;
    retype(input, input.dtype);
    const llvm::StringRef named = sketch.settledText("out_data_type");
    result.dtype = llvm::StringSwitch<DType>(named)
                       .Case("FLOAT32", F32)
                       .Case("INT32", I32)
                       .Case("INT64", I64)
                       .Case("BOOL", Bool)
                       .Case("UINT8", U8)
                       .Default(sketch.oneOf({input.dtype, F32, F32, F32, I32, I32, I64, Bool, U8, I8, F16}));
  } else if (op == "QUANTIZE") {
    if (isQuantizable(input.dtype))
      quantize(input, input.dtype, drawQuantization(sketch, input.dtype));
    else
      retype(input, DType::F32);
    quantize(result, stored,
             stored == input.dtype && sketch.chance(30) ? input.properties
                                                        : drawQuantization(sketch, stored));
  } else if (input.isOpen && input.isConstant && sketch.chance(40)) {
    quantizeWeights(sketch, input, sketch.between(0, std::ssize(*input.shape) - 1));
  } else if (input.dtype != DType::F16) {
    quantize(input, stored, drawQuantization(sketch, stored));
  }
}

/// Gives the others the dtype that their place asks for.
llvm::SmallVector<Description*> pickData(const OpSchema& schema,
                                         llvm::MutableArrayRef<Description> operands) {
  llvm::SmallVector<Description*> data;
  for (auto [position, operand] : llvm::enumerate(operands)) {
    const Parameter* parameter = schema.operandAt(position);
    if (!parameter || !operand.shape || parameter->kind != ArgumentKind::Tensor ||
        !parameter->dtypes.contains(DType::F32))
      continue;
    if (isListed(parameter->name, indexOperands))
      retype(operand, DType::I32);
    else if (parameter->name.str() == "condition" || isListed(schema.name, "LOGICAL_* REDUCE_ALL REDUCE_ANY"))
      retype(operand, DType::Bool);
    else if (!isListed(schema.name, opsWithWeights) || parameter->name.str() == "input")
      data.push_back(&operand);
  }
  return data;
}

/// The operands and results that hold the op's data, if its schema ties their dtypes.
llvm::SmallVector<const Value*> tiedValuesOf(const Node& node) {
  llvm::SmallVector<const Value*> values;
  for (const Use& use : node.operands())
    if (use.value() && node.schema->operandAt(use.position())->dtypeGroup != 0)
      values.push_back(use.value());
  for (const Value& result : node.results())
    if (node.schema->resultAt(result.position())->dtypeGroup != 0)
      values.push_back(&result);
  return values;
}

bool isSound(const Value& value, bool isBias, bool mayBePerAxis) {
  const auto [scale, zeroPoint, axis] = Quantization::of(value);
  const DType dtype = value.type.dtype;
  if (scale.empty() || scale.size() != zeroPoint.size())
    return scale.empty() && zeroPoint.empty();
  if (isBias ? !isInteger(dtype) : !isQuantizable(dtype))
    return false;
  const ElementRange range = rangeOf(dtype);
  const auto fits = [&](int64_t zero) {
    return dtype == DType::I16
               ? zero == 0
               : range.low <= static_cast<double>(zero) && static_cast<double>(zero) <= range.high;
  };
  return llvm::all_of(zeroPoint.array(), fits) &&
         (scale.size() == 1 || (mayBePerAxis && tflite_format::scalesFitAxis(value)));
}

} // namespace

void describe(Sketch& sketch, llvm::MutableArrayRef<Description> operands,
              llvm::MutableArrayRef<Description> results) {
  const Name op = sketch.schema().name;
  llvm::SmallVector<Description*> data = pickData(sketch.schema(), operands);
  if (data.empty() || results.empty() || sketch.schema().isDeclared)
    return;
  if (isListed(op, "CAST QUANTIZE DEQUANTIZE"))
    return describeConversion(sketch, *data.front(), results.front());

  // One that is settled sets the example.
  std::ranges::stable_partition(data, [](const Description* each) { return !each->isOpen; });
  Description& lead = *data.front();
  const bool hasOneScale = isListed(op, opsOfOneScale);
  if (!lead.isOpen || !isQuantizable(lead.dtype) || (hasOneScale && sketch.chance(10)))
    retype(lead, lead.dtype);
  else if (lead.isConstant && lead.dtype == DType::I8 && isListed(op, "TRANSPOSE RESHAPE") &&
           sketch.chance(50))
    quantizeWeights(sketch, lead, sketch.between(0, std::ssize(*lead.shape) - 1));
  else
    quantize(lead, lead.dtype, drawQuantization(sketch, lead.dtype));

  const bool isQuantized = !scalesOf(lead).empty();
  const auto drawAnother = [&] {
    return sketch.chance(hasOneScale ? 90 : 40) ? afterMoving(sketch, lead)
                                                : drawQuantization(sketch, lead.dtype);
  };
  for (Description* other : llvm::drop_begin(data))
    if (isQuantized)
      quantize(*other, lead.dtype, drawAnother());
    else
      retype(*other, lead.dtype);
  if (isListed(op, opsWithWeights) && operands.size() > 1)
    describeLayer(sketch, operands, lead);
  if (!isQuantized || isListed(op, opsOfPlainResults))
    return;
  for (Description& result : results.take_front(op.str() == "TOPK_V2" ? 1 : results.size()))
    result.properties = fixedQuantization(op, lead.dtype).value_or(drawAnother());
}

bool hasSoundQuantization(const Node& node) {
  const bool hasWeights = isListed(node.op(), opsWithWeights);
  const bool movesWeights = isListed(node.op(), "TRANSPOSE RESHAPE SQUEEZE EXPAND_DIMS DEQUANTIZE");
  const auto isSoundOperand = [&](const Use& use) {
    const llvm::StringRef name = node.schema->operandAt(use.position())->name.str();
    return !use.value() ||
           isSound(*use.value(), name == "bias", movesWeights || (hasWeights && name != "input"));
  };
  const auto isSoundResult = [&](const Value& result) {
    return isSound(result, /*isBias=*/false, movesWeights) &&
           !(isListed(node.op(), opsOfPlainResults) && tflite_format::isQuantized(result));
  };
  const auto tied = tiedValuesOf(node);
  return llvm::all_of(node.operands(), isSoundOperand) && llvm::all_of(node.results(), isSoundResult) &&
         llvm::all_equal(
             llvm::map_range(tied, [](const Value* value) { return tflite_format::isQuantized(*value); }));
}

bool isCustomary(const Node& node) {
  const auto tied = tiedValuesOf(node);
  if (tied.empty() || !isListed(node.op(), opsOfOneScale))
    return true;
  Quantization common = Quantization::of(*tied.front());
  if (common.scale.size() <= 1)
    return llvm::all_of(tied, [&](const Value* value) { return Quantization::of(*value) == common; });
  Arena arena;
  const List<int64_t> perm = intsOf(node, "perm", arena).value_or(List<int64_t>());
  const Quantization moved = Quantization::of(*tied.back());
  if (std::cmp_greater_equal(moved.axis, perm.size()) ||
      wrapAxis(perm[moved.axis], static_cast<int64_t>(perm.size())) != std::exchange(common.axis, moved.axis))
    return false;
  return common == moved;
}

double quantumOf(const Value& value) {
  const Node& producer = *value.producer();
  if (!producer.isOp() || producer.op().str() != "DEQUANTIZE")
    return tflite_format::isQuantized(value) ? 1 : 0;
  // Numbers that were stored to begin with have not been rounded.
  const Value& stored = *producer.operand(0);
  const List<double> scale = Quantization::of(stored).scale;
  return scale.empty() || !stored.producer()->isOp() ? 0 : *llvm::max_element(scale.array());
}

} // namespace rulec::guides::for_tflite
