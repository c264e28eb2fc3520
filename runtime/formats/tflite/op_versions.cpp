#include "runtime/formats/tflite/op_versions.h"

#include "runtime/formats/tflite/quantization.h"
#include "runtime/formats/tflite/records.h"
#include "runtime/ir/arguments.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::tflite_format {
namespace {

/// Each entry is `OPS : CASES`. The first case `VERSION=A,B` whose conditions all hold decides; else it is 1.
/// A condition is the dtype of the first operand, `w.` and that of the second, `out.` and that of the result,
/// `rank>N` of any operand, an option that is not at its default, or one of the words in `holds`.
constexpr llvm::StringLiteral versionTable = R"(
RESHAPE EXPAND_DIMS NEG SQUARE FLOOR CEIL ROUND HARD_SWISH PRELU ELU LOGICAL_AND LOGICAL_OR LOGICAL_NOT :;
CONV_2D : 8=i16,quantized_bias_type 6=grouped 4=i16,w.i16 3=i8,w.i8 7=i8,w.i4 5=f32,w.i8,w.per_axis 2=f32,w.i8;
DEPTHWISE_CONV_2D : 5=i16,w.i16 6=f32,w.i8,w.per_axis 4=f32,w.i8 3=i8,w.i8 7=i8,w.i4 2=dilation_w_factor
  2=dilation_h_factor;
FULLY_CONNECTED : 16=w.opaque 15=quant_spec 14=w.i2 13=i16,w.i4 12=f32,w.i8,w.per_axis 11=i16,quantized_bias_type
  8=w.sparse 7=i16,w.i16 5=keep_num_dims 4=i8,w.i8 10=i8,w.i4 9=f32,w.i8,asymmetric_quantize_inputs 3=f32,w.i8
  2=weights_format;
TRANSPOSE_CONV : 5=quantized_bias_type 4=fused_activation_function 3=four_operands 2=w.i8;
BATCH_MATMUL : 5=w.opaque 5=w.i4 5=w.u4 5=w.i2 3=i16 2=i8 4=f32,w.i8,asymmetric_quantize_inputs;
ADD : 6=f16 5=i16,unquantized 4=i64 3=i16,pot_scale_int16 2=i8;
SUB : 5=i16,pot_scale_int16 4=i64 3=broadcast,rank>4 2=i8;
MUL : 8=f16 7=i16,unquantized 7=u32 6=c64 5=i64 4=i16 3=scales_up 2=i8;
DIV : 2=broadcast,rank>4;
MAXIMUM MINIMUM : 4=i16 3=broadcast,rank>4 2=i8;
AVERAGE_POOL_2D MAX_POOL_2D TANH LOGISTIC : 3=i16 2=i8;
SOFTMAX : 4=f16 3=i16 2=i8;
RELU : 3=i16 2=i8 2=u8;
LEAKY_RELU : 2=i16;
TRANSPOSE : 9=f16 8=rank>6 8=bf16 7=i4 6=rank>5 5=i16 4=rank>4 3=bool 2=i8;
SLICE : 8=f16 7=i4 6=u32 5=rank>4 4=i16 3=string 2=i8;
STRIDED_SLICE : 8=offset 7=u32 6=ellipsis_mask 6=new_axis_mask 5=string 4=rank>4 3=bool 2=i8;
CONCATENATION : 7=f8e4m3fn 7=f8e5m2 6=f16 5=i4 4=u32 3=i16 2=i8;
PAD PADV2 : 6=f8e4m3fn 6=f8e5m2 5=bool 4=rank>4 3=i16 2=i8;
PACK : 5=f8e4m3fn 5=f8e5m2 4=u32 3=i16 2=i8;
UNPACK : 6=f8e4m3fn 6=f8e5m2 5=f16 5=bf16 4=i16 3=bool 2=i8 2=u8;
SPLIT : 5=w.f8e4m3fn 5=w.f8e5m2 4=w.i16 3=w.i32 2=w.i8;
GATHER : 8=f8e4m3fn 8=f8e5m2 7=i4 6=w.i16 5=batch_dims 4=i16 3=bool 2=i8;
TILE : 3=i8 2=string;
SQUEEZE : 2=string;
QUANTIZE : 5=u4 5=out.u4 4=i4 4=out.i4 3=out.per_axis 2=out.i16;
DEQUANTIZE : 10=opaque 9=f8e4m3fn 9=f8e5m2 8=u4 7=i2 6=i4 3=i16 3=f16 5=i8,per_axis 2=i8
)";

llvm::StringMap<llvm::SmallVector<llvm::StringRef>> parseVersionTable() {
  llvm::StringMap<llvm::SmallVector<llvm::StringRef>> cases;
  for (const llvm::StringRef entry : llvm::split(versionTable, ';')) {
    llvm::SmallVector<llvm::StringRef> ops;
    llvm::SplitString(entry.split(':').first, ops);
    for (const llvm::StringRef op : ops)
      llvm::SplitString(entry.split(':').second, cases[op]);
  }
  return cases;
}

bool describes(llvm::StringRef condition, const Value* value) {
  if (!value)
    return false;
  if (condition == "per_axis")
    return isQuantizedPerAxis(*value);
  if (condition == "unquantized")
    return !isQuantized(*value);
  if (condition == "opaque")
    return hasOpaqueQuantization(*value);
  if (condition == "sparse")
    return recordOf(*value) && recordOf(*value)->table->has("sparsity");
  return condition == spelling(value->type.dtype);
}

/// Whether a quantized product has to be multiplied by 1 or more.
bool scalesUp(const Value& a, const Value& b, const Value& product) {
  const auto scaleOf = [](const Value& value) {
    return static_cast<float>(fromWord<List<double>>(*readProperty(value, Name("scale")))[0]);
  };
  return isQuantized(a) && isQuantized(b) && isQuantized(product) &&
         scaleOf(a) * scaleOf(b) / scaleOf(product) >= 1;
}

bool isGrouped(List<Dim> input, List<Dim> filter) {
  return input.size() == 4 && filter.size() == 4 && input[3].isNumber() && input[3] != filter[3];
}

bool holds(llvm::StringRef condition, const Node& node) {
  const Value* first = node.operand(0);
  const Value* second = node.operand(1);
  if (condition.consume_front("w."))
    return describes(condition, second);
  if (condition.consume_front("out."))
    return describes(condition, node.result());
  if (size_t rank = 0; condition.consume_front("rank>") && llvm::to_integer(condition, rank))
    return llvm::any_of(node.operands(),
                        [&](const Use& use) { return use.value() && use.value()->type.shape.size() > rank; });
  if (condition == "four_operands")
    return node.operands().size() == 4;
  if (condition == "broadcast")
    return !first->type.shape.isSameAs(second->type.shape);
  if (condition == "grouped")
    return isGrouped(first->type.shape, second->type.shape);
  if (condition == "scales_up")
    return scalesUp(*first, *second, *node.result());
  if (const Parameter* option = node.schema->find(Name(condition)))
    return !isAtDefault(node, *option, node.graph()->model().arena());
  return describes(condition, first);
}

} // namespace

std::optional<int64_t> versionNeededBy(const Node& node) {
  static const auto table = parseVersionTable();
  const auto cases = table.find(node.op().str());
  if (cases == table.end())
    return std::nullopt;
  int64_t version = 1;
  for (const llvm::StringRef candidate : cases->second) {
    const auto [number, conditions] = candidate.split('=');
    if (llvm::all_of(llvm::split(conditions, ','), [&](llvm::StringRef it) { return holds(it, node); })) {
      llvm::to_integer(number, version);
      break;
    }
  }
  return version;
}

} // namespace rulec::tflite_format
