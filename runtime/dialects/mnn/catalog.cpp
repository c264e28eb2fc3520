#include "runtime/dialects/mnn/catalog.h"

#include "runtime/dialects/mnn/attribute_list.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rulec::mnn_format {
namespace {

using flatbuffer::Exposure;
using flatbuffer::Field;
using flatbuffer::Flattening;

const flatbuffer::Layout& layout() {
  static const flatbuffer::Layout instance(
#include "runtime/dialects/mnn/layout.inc"
  );
  return instance;
}

/// The schema does not say which table goes with which op. An op that is not listed has the one of its name.
constexpr std::pair<llvm::StringRef, llvm::StringRef> opsOfTable[] = {
    {"ArgMax", "ArgMin"},
    {"AttentionParam", "Attention"},
    {"Axis", "Concat CumProd GatherND GatherV2 Softmax SoftmaxGrad Unpack"},
    {"BatchMatMulParam", "BatchMatMul"},
    {"BatchNorm", "InstanceNorm"},
    {"BinaryOp", "ScatterElements ScatterNd"},
    {"Blob", "Const TrainableParam"},
    {"CastParam", "Cast"},
    {"Convolution2D", "Col2Im Conv2DBackPropFilter ConvInt8 Convolution ConvolutionDepthwise Deconvolution "
                      "DeconvolutionDepthwise DepthwiseConvInt8 Dilation2D Im2Col"},
    {"Convolution3D", "ConvTranspose3D"},
    {"DepthSpaceParam", "DepthToSpace SpaceToDepth"},
    {"DetectionPostProcessParam", "DetectionPostProcess"},
    {"ELU", "Threshold"},
    {"FmhaV2Param", "FmhaV2"},
    {"FmhcaParam", "Fmhca"},
    {"IfParam", "If"},
    {"ImageProcessParam", "ImageProcess"},
    {"Interp", "Interp3D"},
    {"LSTM", "RNN"},
    {"LinearAttentionParam", "LinearAttention"},
    {"MomentsParam", "Moments"},
    {"OneHotParam", "OneHot"},
    {"PRelu", "PReLU"},
    {"PackParam", "Pack"},
    {"PadParam", "Padding"},
    {"Pool", "PoolGrad Pooling"},
    {"Pool3D", "Pooling3D"},
    {"QuantizedFloatParam", "FloatToInt8 Int8ToFloat"},
    {"RNNParam", "RNNSequenceGRU"},
    {"RandomUniform", "RandomNormal"},
    {"ReductionParam", "Reduction Segment"},
    {"Relu", "ReLU ReluGrad"},
    {"Relu6", "ReLU6"},
    {"ReverseSequenceParam", "ReverseSequence"},
    {"RoPEParam", "RoPE"},
    {"RoiParameters", "ROIAlign ROIPooling"},
    {"ShapeParam", "Shape"},
    {"SpaceBatch", "BatchToSpaceND SpaceToBatchND"},
    {"SqueezeParam", "Squeeze Unsqueeze"},
    {"StftParam", "Stft"},
    {"StridedSliceParam", "StridedSlice"},
    {"TensorArray", "TensorArrayConcat TensorArrayErase TensorArrayGather TensorArrayInsert TensorArrayRead "
                    "TensorArrayScatter TensorArraySize TensorArraySplit TensorArrayWrite"},
    {"TensorConvertInfo", "ConvertTensor"},
    {"TfQuantizedConv2D", "QuantizedDepthwiseConv2D"},
    {"Extra", "MoE Raster"},
    {"WhileParam", "While"},
};

/// These draw numbers, keep state, or run code that may.
constexpr llvm::StringRef unpredictableOps =
    "Attention Extra If LinearAttention MoE Plugin RandomNormal RandomUniform TrainableParam While";
/// These run code that may do more than give results.
constexpr llvm::StringRef opsWithEffects = "Extra If Plugin While";
/// The results of these depend on `defaultDimentionFormat`.
constexpr llvm::StringRef measuringOps = "Rank Shape Size";
constexpr llvm::StringRef weightFields =
    "Adata Bdata alpha alphaFp16 beta bias biasData buffer float32s floatzeros gamma index int32s int64s "
    "int8s meanData scale scaleData slope slopeData tableInt8 tensorScale uint8s varData weight";

bool isAmong(llvm::StringRef word, llvm::StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

Exposure exposureOf(llvm::StringRef name, const Field& field) {
  if (name == "attr")
    return Exposure::Opaque;
  const bool isWeight = field.kind == flatbuffer::FieldKind::Scalars && isAmong(field.name, weightFields);
  return isWeight ? Exposure::Tensor : Exposure::Natural;
}

Flattening fieldsOfOp(llvm::StringRef fields) {
  return Flattening(layoutOf("Op"), [&](llvm::StringRef name, const Field& /*field*/) {
    return isAmong(name, fields) ? Exposure::Natural : Exposure::Hidden;
  });
}

/// Most ops of MNN take any number of operands, and tell by the count what they mean.
void addOperands(OpSchema& schema) {
  const auto add = [&](llvm::StringRef name, Presence presence, ArgumentKind kind) {
    Parameter& operand = schema.parameters.emplace_back();
    operand.name = Name(name);
    operand.presence = presence;
    operand.kind = kind;
    operand.position = schema.operandCount++;
    operand.dtypes = kind == ArgumentKind::Ints ? DTypeSet{DType::I32}
                                                : DTypeSet{DType::F32, DType::I32, DType::I8, DType::U8};
  };
  const llvm::StringRef op = schema.name.str();
  if (isAmong(op, "Const Input TrainableParam"))
    return;
  if (!isAmong(op, "Reshape Transpose")) {
    add("inputs", Presence::Variadic, ArgumentKind::Tensor);
    schema.parameters.back().dtypeGroup = isAmong(op, "BinaryOp Concat Eltwise") ? 1 : 0;
    return;
  }
  add("x", Presence::Required, ArgumentKind::Tensor);
  if (op == "Reshape")
    add("shape", Presence::Optional, ArgumentKind::Ints);
  else
    add("perm", Presence::Required, ArgumentKind::Ints);
}

class Catalog {
public:
  Catalog() {
    llvm::StringMap<llvm::StringRef> tables;
    for (const auto& [table, names] : opsOfTable)
      for (const llvm::StringRef name : llvm::split(names, ' '))
        tables[name] = table;
    for (const llvm::StringRef name : choices("OpType").names.members)
      addOp(name, layout().table(tables.try_emplace(name, name).first->second));
  }

  static const Catalog& get() {
    static const Catalog instance;
    return instance;
  }

  std::map<uint32_t, OpType> ops;
  llvm::SetVector<const Enumeration*> enumerations;

private:
  void addOp(llvm::StringRef name, const flatbuffer::TableLayout* table) {
    OpType& op = ops[Name(name).id()];
    op.parameterTable = table;
    op.ownFields = isAmong(name, measuringOps) ? &pathAndFormat_ : &path_;

    OpSchema& schema = op.schema;
    schema.name = Name(name);
    schema.isDeterministic = !isAmong(name, unpredictableOps);
    schema.hasSideEffects = isAmong(name, opsWithEffects);
    ResultSchema& results = schema.results.emplace_back();
    results.name = Name("outputs");
    results.presence = Presence::Variadic;
    addOperands(schema);
    if (table) {
      op.parameters = &flattenings_.try_emplace(table->name, *table, exposureOf).first->second;
      llvm::append_range(schema.parameters, op.parameters->parameters());
    }
    if (op.hasAttributeList())
      llvm::append_range(schema.parameters, attributeListParameters());
    llvm::append_range(schema.parameters, op.ownFields->parameters());
    for (const Parameter& parameter : schema.parameters)
      if (parameter.enumeration)
        enumerations.insert(parameter.enumeration);
  }

  llvm::StringMap<Flattening> flattenings_;
  Flattening path_ = fieldsOfOp("externalPath");
  Flattening pathAndFormat_ = fieldsOfOp("externalPath defaultDimentionFormat");
};

} // namespace

const flatbuffer::TableLayout& layoutOf(llvm::StringRef table) { return *layout().table(table); }
const flatbuffer::Choices& choices(llvm::StringRef enumeration) { return *layout().choices(enumeration); }

llvm::StringRef memberIn(const Table& table, llvm::StringRef field) {
  return table.layout().find(field)->choices->nameOf(table.integer(field));
}

void setMember(Table& table, llvm::StringRef field, llvm::StringRef member) {
  table.setInteger(field, table.layout().find(field)->choices->numberOf(member).value_or(0));
}

const OpType* findOp(Name op) {
  const auto& ops = Catalog::get().ops;
  const auto found = ops.find(op.id());
  return found == ops.end() ? nullptr : &found->second;
}

llvm::ArrayRef<const Enumeration*> parameterEnumerations() {
  return Catalog::get().enumerations.getArrayRef();
}

} // namespace rulec::mnn_format
