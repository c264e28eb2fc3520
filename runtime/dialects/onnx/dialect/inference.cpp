#include "runtime/dialects/onnx/dialect/inference.h"

#include "runtime/dialects/onnx/dialect/complete_types.h"
#include "runtime/dialects/onnx/dialect/native_schema.h"
#include "runtime/dialects/onnx/dialect/protos.h"
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/ops/support/site.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/ir/memo.h"
#include "runtime/ir/node_facts.h"
#include "runtime/support/error.h"

#include <deque>

namespace rulec::onnx_format {
namespace {

using onnx::Utils::DataTypeUtils;

/// Protos that are used again for each node, so that their memory is too.
template <typename Proto> class Pool {
public:
  Proto& take() { return used_ < protos_.size() ? protos_[used_++] : (++used_, protos_.emplace_back()); }
  void reset() { used_ = 0; }

private:
  std::deque<Proto> protos_;
  size_t used_ = 0;
};

Name descriptionOf(const onnx::TypeProto& type) {
  try {
    return Name(*DataTypeUtils::ToType(type));
  } catch (const std::exception&) {
    return {};
  }
}

/// Null if `description` is none of ONNX's.
const onnx::TypeProto* describedType(Name description) {
  try {
    return description ? &DataTypeUtils::ToTypeProto(DataTypeUtils::ToType(description.str().str()))
                       : nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

/// An expression travels through ONNX as a `dim_param` that is its id.
void setDim(Dim dim, onnx::TensorShapeProto::Dimension& proto) {
  if (dim.isNumber())
    proto.set_dim_value(dim.value());
  else if (dim.isExpression())
    proto.set_dim_param(fmt::format_int(dim.id()).c_str());
}

Dim fromProto(const onnx::TensorShapeProto::Dimension& proto) {
  if (proto.has_dim_value())
    return proto.dim_value() < 0 ? Dim() : Dim::number(proto.dim_value());
  uint32_t id = 0;
  return llvm::StringRef(proto.dim_param()).getAsInteger(10, id) ? Dim() : Dim::expression(id);
}

Type fromProto(const onnx::TypeProto& proto, DimTable& dims) {
  if (!proto.has_tensor_type()) {
    const Name description =
        proto.value_case() == onnx::TypeProto::VALUE_NOT_SET ? Name() : descriptionOf(proto);
    // A chain of ops can wrap a type once more at each, and ONNX recurses on that depth.
    constexpr size_t longestDescription = 256;
    return description && description.str().size() <= longestDescription ? Type::described(description)
                                                                         : Type();
  }
  const DType dtype = dtypeFromCode(proto.tensor_type().elem_type()).value_or(DType::Unknown);
  if (!proto.tensor_type().has_shape())
    return Type::unranked(dtype);
  llvm::SmallVector<Dim, 8> shape;
  for (const auto& dim : proto.tensor_type().shape().dim())
    shape.push_back(fromProto(dim));
  return Type::ranked(dtype, shape, dims);
}

std::optional<DType> onlyMember(DTypeSet dtypes) {
  for (const DType dtype : allDTypes())
    if (dtypes == DTypeSet{dtype})
      return dtype;
  return std::nullopt;
}

/// The dtype that the schema alone gives an operand or a result of `node`.
template <typename Slot> DType impliedDType(const Node& node, const Slot& slot) {
  for (const Use& use : node.operands()) {
    const bool isTied =
        slot.dtypeGroup != 0 && node.schema->operandAt(use.position())->dtypeGroup == slot.dtypeGroup;
    if (isTied && use.value() && use.value()->type.dtype != DType::Unknown)
      return use.value()->type.dtype;
  }
  return onlyMember(slot.dtypes).value_or(DType::Unknown);
}

/// One node, as ONNX's inference functions see it.
class Context final : public onnx::InferenceContext {
public:
  /// Whether the node can be shown to ONNX at all.
  bool bind(const Node& node) {
    node_ = &node;
    hasGuessed_ = false;
    attributes_.reset();
    tensors_.reset();
    inputs_.resize(std::max(inputs_.size(), node.operands().size()));
    outputs_.resize(std::max(outputs_.size(), node.results().size()));
    for (size_t position = 0; position < node.results().size(); ++position)
      outputs_[position].Clear();
    return llvm::all_of(node.operands(), [&](const Use& use) {
      return !use.value() ||
             bindOperand(use.value()->type, *node.schema->operandAt(use.position()), inputs_[use.position()]);
    });
  }

  /// ONNX gives up on an operand of unknown dtype, so it is told one that is allowed. Shapes are then still
  /// right, but dtypes and errors may not be.
  bool hasGuessed() const { return hasGuessed_; }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    for (const Attribute& attribute : node_->attributes()) {
      if (attribute.name.str() != name)
        continue;
      onnx::AttributeProto& proto = attributes_.take();
      proto.Clear();
      toProto(attribute, proto);
      proto.set_name(name);
      return &proto;
    }
    return nullptr;
  }

  size_t getNumInputs() const override { return node_->operands().size(); }
  bool hasInput(size_t index) const override { return node_->operand(index) != nullptr; }
  const onnx::TypeProto* getInputType(size_t index) const override {
    if (index >= getNumInputs())
      throw std::out_of_range(fmt::format("operand {} is missing", index + 1));
    return hasInput(index) ? &inputs_[index] : nullptr;
  }
  const onnx::TensorProto* getInputData(size_t index) const override {
    const Tensor* constant = hasInput(index) ? node_->operand(index)->constant : nullptr;
    if (!constant || !isWorthPassing(*constant) || isWeight(*constant, node_->schema->operandAt(index)))
      return nullptr;
    onnx::TensorProto& proto = tensors_.take();
    toProto(*constant, proto);
    return &proto;
  }

  size_t getNumOutputs() const override { return node_->results().size(); }
  onnx::TypeProto* getOutputType(size_t index) override {
    if (index >= getNumOutputs())
      throw std::out_of_range(fmt::format("result {} is missing", index + 1));
    return &outputs_[index];
  }

  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string&) override { return nullptr; }
  const onnx::SparseTensorProto* getInputSparseData(size_t) const override { return nullptr; }
  const onnx::TensorShapeProto* getSymbolicInput(size_t) const override { return nullptr; }
  std::string getDisplayName() const override { return node_->op().str().str(); }

private:
  DType guessDType(const Parameter& parameter) {
    if (const DType implied = impliedDType(*node_, parameter); implied != DType::Unknown)
      return implied;
    hasGuessed_ = true;
    for (const DType dtype : {DType::F32, DType::I64, DType::U8})
      if (parameter.dtypes.contains(dtype))
        return dtype;
    return DType::Unknown;
  }

  bool bindOperand(const Type& type, const Parameter& parameter, onnx::TypeProto& proto) {
    if (type.dtype == DType::Opaque) {
      const onnx::TypeProto* described = describedType(type.opaque);
      if (described)
        proto = *described;
      return described != nullptr;
    }

    onnx::TypeProto::Tensor& tensor = *proto.mutable_tensor_type();
    tensor.Clear();
    tensor.set_elem_type(codeOf(type.dtype == DType::Unknown ? guessDType(parameter) : type.dtype));
    const bool isLongList = isList(parameter.kind) && type.shape.size() == 1 && type.shape[0].isNumber() &&
                            type.shape[0].value() > longestShapeList;
    // Several of ONNX's functions take a list that has no shape for one that is left out.
    if (isLongList || (isList(parameter.kind) && !type.hasRank)) {
      tensor.mutable_shape()->add_dim();
    } else if (type.hasRank) {
      onnx::TensorShapeProto& shape = *tensor.mutable_shape();
      for (const Dim dim : type.shape)
        setDim(dim, *shape.add_dim());
    }
    return tensor.elem_type() != onnx::TensorProto::UNDEFINED;
  }

  const Node* node_ = nullptr;
  bool hasGuessed_ = false;
  std::vector<onnx::TypeProto> inputs_;
  std::vector<onnx::TypeProto> outputs_;
  mutable Pool<onnx::AttributeProto> attributes_;
  mutable Pool<onnx::TensorProto> tensors_;
};

/// Whether the caller of the enclosing function supplies the attribute.
bool isReference(const Attribute& attribute) {
  return attribute.kind == ArgumentKind::Opaque &&
         findField(attribute.as<Text>().str(), AttributeField::Reference);
}

/// ONNX's functions take for granted what its checker has verified. The signature is checked already.
llvm::Error checkForm(const Node& node) {
  if (node.results().empty() || (node.operands().empty() && node.schema->operandCount == 1 &&
                                 node.schema->operands().front().presence == Presence::Variadic))
    return failure("{} needs at least one {}", node.op(), node.results().empty() ? "result" : "operand");
  for (const Use& use : node.operands())
    if (!use.value() && node.schema->operandAt(use.position())->presence != Presence::Optional)
      return failure("operand {} of {} cannot be left out", use.position() + 1, node.op());
  for (const Attribute& attribute : node.attributes()) {
    const Parameter* parameter = node.schema->find(attribute.name);
    if (parameter && (parameter->storage != Storage::Attribute || parameter->name != attribute.name))
      return failure("{} has no attribute '{}' in this opset", node.op(), attribute.name);
    if (parameter && attribute.kind != parameter->kind && !isReference(attribute))
      return failure("the attribute '{}' of {} has the wrong type", attribute.name, node.op());
  }
  return llvm::Error::success();
}

llvm::Error inferWithOnnx(Site& site, const NativeSchema& native) {
  const Node& node = site.node;
  thread_local Context context;
  const auto isGraph = [](const Attribute& attribute) { return attribute.kind == ArgumentKind::Graph; };
  if (llvm::any_of(node.attributes(), isGraph) || !context.bind(node))
    return llvm::Error::success();

  try {
    native.inferenceFunction()(context);
  } catch (const std::exception& exception) {
    llvm::StringRef message = exception.what();
    // The message may start with the class of the exception, in brackets.
    if (message.starts_with('['))
      message = message.split("] ").second;
    return context.hasGuessed() ? llvm::Error::success() : failure("{}", message);
  }

  static const Name castTarget("to");
  for (auto [position, type] : llvm::enumerate(site.types)) {
    type = fromProto(*context.getOutputType(position), site.dims);
    if (context.hasGuessed() && !node.attribute(castTarget))
      type = {DType::Unknown, type.hasRank, false, 0, {}, type.shape, {}};
  }
  if (native.record->correct)
    native.record->correct(site);
  return llvm::Error::success();
}

/// By the op's own function, or else by ONNX's.
llvm::Error inferByRecord(const Node& node, llvm::MutableArrayRef<Type> types) {
  const auto& native = *static_cast<const NativeSchema*>(node.schema->native);
  const OpRecord& record = *native.record;
  Site site(node, types);
  if (record.check)
    if (llvm::Error error = record.check(site))
      return error;
  return record.infer && record.infer(site) ? llvm::Error::success() : inferWithOnnx(site, native);
}

} // namespace

llvm::Error inferStandardOp(const Node& node, llvm::MutableArrayRef<Type> types) {
  if (llvm::Error error = checkForm(node))
    return error;
  if (llvm::none_of(node.attributes(), isReference))
    if (llvm::Error error = inferByRecord(node, types))
      return error;

  const llvm::ArrayRef<ResultSchema> results = node.schema->results;
  for (auto [position, type] : llvm::enumerate(types))
    if (type.dtype == DType::Unknown)
      if (const DType implied = impliedDType(node, results[std::min(position, results.size() - 1)]);
          implied != DType::Opaque)
        type.dtype = implied;
  completeTypes(node, types);
  return llvm::Error::success();
}

Name describeType(llvm::StringRef typeProto) {
  onnx::TypeProto type;
  return type.ParseFromString(typeProto.str()) ? descriptionOf(type) : Name();
}

std::string encodeDescribedType(Name description) {
  const onnx::TypeProto* type = describedType(description);
  return type ? type->SerializeAsString() : std::string();
}

} // namespace rulec::onnx_format
