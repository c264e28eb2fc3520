#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/wire/attribute_forms.h"
#include "runtime/dialects/onnx/write/model_writer.h"

namespace rulec::onnx_format {
namespace {

llvm::StringRef operandName(const Node& node, size_t position) {
  return node.operand(position) ? node.operand(position)->name.ref() : "";
}

llvm::StringRef resultName(const Node& node, size_t position) {
  if (position >= node.results().size())
    return "";
  const Value& result = *node.result(position);
  return result.isOmitted && result.useCount() == 0 ? "" : result.name.ref();
}

/// What the operand or result that the file called `name` is called now.
llvm::StringRef currentName(const Node& node, llvm::StringRef original, llvm::StringRef name) {
  size_t operand = 0;
  size_t result = 0;
  for (const Field& field : Fields(original)) {
    if (field.number == NodeField::Input && field.bytes == name)
      return operandName(node, operand);
    if (field.number == NodeField::Output && field.bytes == name)
      return resultName(node, result);
    operand += field.number == NodeField::Input;
    result += field.number == NodeField::Output;
  }
  return name;
}

/// Sharding specs refer to the node's values by name.
void encodeDeviceConfiguration(Encoder& out, const Node& node, llvm::StringRef original,
                               llvm::StringRef configuration) {
  for (const Field& field : Fields(configuration)) {
    if (field.number != DeviceConfigurationField::Sharding) {
      out.raw(field.encoded);
      continue;
    }
    out.message(field.number, [&] {
      out.bytes(ShardingField::TensorName,
                currentName(node, original, bytesField(field.bytes, ShardingField::TensorName)));
      out.copyExcept(field.bytes, {ShardingField::TensorName});
    });
  }
}

ArgumentKind kindOfElements(ArgumentKind kind) { return isList(kind) ? elementKind(kind) : kind; }

} // namespace

void ModelWriter::encodeOp(const Node& node, llvm::StringRef original) {
  size_t operandCount = 0;
  size_t resultCount = 0;
  bool hasName = !node.name.empty();
  // From the first field on that the IR does not hold.
  llvm::StringRef rest;
  for (const Field& field : Fields(original)) {
    operandCount += field.number == NodeField::Input;
    resultCount += field.number == NodeField::Output;
    hasName |= field.number == NodeField::Name;
    if (field.number > NodeField::Name && rest.empty())
      rest = original.drop_front(field.encoded.data() - original.data());
  }
  // The operands before a variadic one must all be listed, as the count and condition of a Loop are.
  if (original.empty() && node.schema && node.schema->operandAt(node.schema->operandCount))
    operandCount = node.schema->operandCount - 1;

  encodeOperandsAndResults(node, operandCount, resultCount);
  if (hasName)
    out_.bytes(NodeField::Name, node.name);
  if (!original.empty())
    return encodeKeptFields(node, original, rest);

  const OpIdentity op = record_ ? record_->ops.identityOf(node.op()) : OpTable().identityOf(node.op());
  out_.bytes(NodeField::OpType, op.type);
  for (const Attribute& attribute : node.attributes())
    out_.message(NodeField::Attribute, [&] { encodeAttribute(attribute, ""); });
  if (!op.domain.empty())
    out_.bytes(NodeField::Domain, op.domain);
  if (!op.overload.empty())
    out_.bytes(NodeField::Overload, op.overload);
  if (node.origin && node.origin->isOp())
    if (const NodeRecord origin = recordFor(*node.origin); !origin.isSparse)
      out_.copyOnly(origin.proto, {NodeField::DocString, NodeField::Metadata});
}

void ModelWriter::encodeConstantOp(const Node& node) {
  out_.bytes(NodeField::Output, node.result()->name);
  out_.bytes(NodeField::OpType, "Constant");
  out_.message(NodeField::Attribute, [&] {
    out_.bytes(AttributeField::Name, "value");
    out_.message(AttributeField::Tensor, [&] {
      encodeTensor(out_, *node.result()->constant, std::nullopt, recordFor(node).proto, dataFile_);
    });
    out_.integer(AttributeField::Type, AttributeType::Tensor);
  });
}

/// The IR drops empty names at the end, but their number can matter to a runtime.
void ModelWriter::encodeOperandsAndResults(const Node& node, size_t operandCount, size_t resultCount) {
  for (size_t position = 0; position < std::max(operandCount, node.operands().size()); ++position)
    out_.bytes(NodeField::Input, operandName(node, position));
  for (size_t position = 0; position < std::max(resultCount, node.results().size()); ++position)
    out_.bytes(NodeField::Output, resultName(node, position));
}

void ModelWriter::encodeKeptFields(const Node& node, llvm::StringRef original, llvm::StringRef rest) {
  // The node has an attribute for each in the file, in the same order.
  const Attribute* nextAttribute = node.attributes().begin();
  for (const Field& field : Fields(rest)) {
    if (field.number == NodeField::Attribute) {
      const Attribute& attribute = *nextAttribute++;
      const ArgumentKind kind = kindOfElements(attribute.kind);
      if (kind == ArgumentKind::Tensor || kind == ArgumentKind::Graph)
        out_.message(field.number, [&] { encodeAttribute(attribute, field.bytes); });
      else
        out_.borrow(field.encoded);
    } else if (field.number == NodeField::DeviceConfiguration) {
      out_.message(field.number, [&] { encodeDeviceConfiguration(out_, node, original, field.bytes); });
    } else if (field.number > NodeField::Name) {
      out_.borrow(field.encoded);
    }
  }
}

/// Where there is an `original`, each of its fields that holds an element holds exactly one.
void ModelWriter::encodeAttribute(const Attribute& attribute, llvm::StringRef original) {
  const AttributeForm* form = findAttributeForm(&AttributeForm::kind, attribute.kind);
  if (!form) {
    out_.bytes(AttributeField::Name, attribute.name.str());
    return out_.borrow(attribute.as<Text>().str());
  }

  const ArgumentKind kind = kindOfElements(attribute.kind);
  llvm::ArrayRef<Word> elements =
      isList(attribute.kind) ? attribute.as<List<Word>>().array() : llvm::ArrayRef(attribute.value);
  if (original.empty()) {
    out_.bytes(AttributeField::Name, attribute.name.str());
    for (const Word element : elements)
      encodeElement(kind, element, form->field, attribute.name, "");
    return out_.integer(AttributeField::Type, form->type);
  }
  for (const Field& field : Fields(original)) {
    if (field.number == form->field)
      encodeElement(kind, elements.consume_front(), field.number, attribute.name, field.bytes);
    else
      out_.borrow(field.encoded);
  }
}

void ModelWriter::encodeElement(ArgumentKind kind, Word element, uint32_t number, Name attribute,
                                llvm::StringRef original) {
  switch (kind) {
  case ArgumentKind::Bool:
    return out_.integer(number, fromWord<bool>(element));
  case ArgumentKind::DType:
    return out_.integer(number, codeOf(fromWord<DType>(element)));
  case ArgumentKind::Float:
    return out_.real(number, static_cast<float>(fromWord<double>(element)));
  case ArgumentKind::Str:
    return out_.bytes(number, fromWord<Text>(element).str());
  case ArgumentKind::Tensor:
    return out_.message(number, [&] {
      encodeTensor(out_, *fromWord<const Tensor*>(element), std::nullopt, original, dataFile_);
    });
  case ArgumentKind::Graph:
    return out_.message(number, [&] { encodeGraph(*fromWord<Graph*>(element), attribute.str()); });
  default:
    return out_.integer(number, fromWord<int64_t>(element));
  }
}

} // namespace rulec::onnx_format
