#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/dialect/control_flow.h"
#include "runtime/dialects/onnx/dialect/definitions.h"
#include "runtime/dialects/onnx/dialect/inference.h"
#include "runtime/dialects/onnx/dialect/numerics.h"
#include "runtime/dialects/onnx/dialect/tied_weights.h"
#include "runtime/dialects/onnx/evaluate/evaluate.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/strings.h"

namespace rulec::onnx_format {
namespace {

/// The value of a Constant that is given as numbers or strings.
std::optional<Tensor> tensorOfElements(const Attribute& attribute) {
  const bool isVector = isList(attribute.kind);
  const List<Word> list = isVector ? attribute.as<List<Word>>() : List<Word>();
  llvm::SmallVector<Word> elements(list.begin(), list.end());
  Tensor::Shape shape;
  if (isVector)
    shape.push_back(std::ssize(elements));
  else
    elements.push_back(attribute.value);

  std::string bytes;
  const auto append = [&](auto element) {
    bytes.append(reinterpret_cast<const char*>(&element), sizeof(element));
  };
  switch (isVector ? elementKind(attribute.kind) : attribute.kind) {
  case ArgumentKind::Int:
    for (const Word element : elements)
      append(fromWord<int64_t>(element));
    return Tensor::copy(DType::I64, shape, bytes);
  case ArgumentKind::Float:
    for (const Word element : elements)
      append(static_cast<float>(fromWord<double>(element)));
    return Tensor::copy(DType::F32, shape, bytes);
  case ArgumentKind::Str:
    for (const Word element : elements)
      appendStringElement(bytes, fromWord<Text>(element).str());
    return Tensor::copy(DType::String, shape, bytes);
  default:
    return std::nullopt;
  }
}

llvm::StringRef quantizationOf(const Value& value) {
  const ValueRecord* record = recordOf(value);
  return record ? record->quantization : "";
}

class OnnxDialect final : public Dialect {
public:
  llvm::StringRef name() const override { return "onnx"; }

  std::vector<llvm::StringRef> opNames() const override { return standardOpNames(); }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override { return standardVersionsOf(op); }
  const OpSchema* schemaAt(Name op, const Opsets& opsets) const override {
    return standardSchemaAt(op, opsets);
  }
  Opsets defaultOpsets() const override { return {{{Name(), 21}}}; }
  Name identityOp() const override { return identity_; }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    return inferStandardOp(node, types);
  }
  void inferSubgraphInputs(const Node& node, const Graph& subgraph,
                           llvm::MutableArrayRef<Type> types) const override {
    inferBodyInputs(node, subgraph, types);
  }

  const Tensor* literalOf(const Node& node) const override {
    if (node.op() != constant_ || !node.schema || node.attributes().size() != 1 || node.results().size() != 1)
      return nullptr;
    if (node.result()->constant)
      return node.result()->constant;
    const Attribute& attribute = node.attributes().front();
    const Parameter* parameter = node.schema->find(attribute.name);
    if (!parameter || parameter->kind != attribute.kind)
      return nullptr;
    if (attribute.kind == ArgumentKind::Tensor)
      return attribute.as<const Tensor*>();
    std::optional<Tensor> tensor = tensorOfElements(attribute);
    return tensor ? node.graph()->model().save(std::move(*tensor)) : nullptr;
  }

  std::optional<std::vector<Tensor>> evaluate(const Node& node, size_t maxBytes) const override {
    return hasKernel(node.op().str()) ? onnx_format::evaluate(node, maxBytes)
                                      : evaluateDefinition(node, maxBytes);
  }

  bool evaluatesExactly(const Node& node) const override { return isExact(node); }
  Influence influenceOf(const Use& operand) const override { return onnx_format::influenceOf(operand); }

  bool recordsAgree(const Value& old, const Value& substitute) const override {
    return !recordOf(old.producer()->graph()->model()) || quantizationOf(old) == quantizationOf(substitute);
  }

  bool allows(const PlannedChange& change) const override { return !tiesTransposedWeight(change); }

private:
  const Name identity_{"Identity"};
  const Name constant_{"Constant"};
};

} // namespace

const Dialect& dialect() {
  static const OnnxDialect instance;
  return instance;
}

} // namespace rulec::onnx_format
