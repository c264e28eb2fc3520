#include "runtime/dialects/onnx/write/model_writer.h"

#include "runtime/dialects/onnx/read/model_reader.h"
#include "runtime/dialects/onnx/read/types.h"
#include "runtime/dialects/onnx/versions.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/dialects/onnx/write/types.h"

namespace rulec::onnx_format {
namespace {

constexpr int64_t irVersionWithFunctions = 8;

/// Puts what came from the file into the file's order, and what is new after it.
template <typename T, typename Fn> void sortAsInFile(std::vector<T>& elements, Fn viewOf) {
  const auto place = [&](const T& element) {
    const llvm::StringRef view = viewOf(element);
    return view.empty() ? UINTPTR_MAX : reinterpret_cast<uintptr_t>(view.data());
  };
  if (!std::ranges::is_sorted(elements, {}, place))
    std::ranges::stable_sort(elements, {}, place);
}

} // namespace

void ModelWriter::encodeModel() {
  const Graph& graph = model_.mainGraph();
  const llvm::StringRef original = record_ ? record_->bytes->getBuffer() : "";
  if (!record_) {
    out_.integer(ModelField::IrVersion, std::max(irVersionFor(graph.opsets()),
                                                 model_.graphs().size() > 1 ? irVersionWithFunctions : 0));
    out_.bytes(ModelField::ProducerName, "rulec");
  }
  // Fields go by number, as protobuf itself would write them.
  for (const Field& field : Fields(original))
    if (field.number == ModelField::IrVersion)
      out_.integer(field.number, record_->irVersion);
    else if (field.number < ModelField::Graph)
      out_.borrow(field.encoded);
  out_.message(ModelField::Graph, [&] { encodeGraph(graph, "main"); });
  encodeOpsets(ModelField::OpsetImport, graph.opsets(), original);
  for (const Field& field : Fields(original))
    if (field.number > ModelField::OpsetImport && field.number != ModelField::Function)
      out_.borrow(field.encoded);
  for (const Graph* body : model_.graphs().drop_front())
    if (!isDropped(*body))
      out_.message(ModelField::Function, [&] { encodeFunction(*body); });
}

void ModelWriter::encodeOpsets(uint32_t number, const Opsets& opsets, llvm::StringRef original) {
  const Opsets originalOpsets = readOpsets(original, number);
  for (const Field& field : Fields(original)) {
    if (field.number != number)
      continue;
    const Name domain(canonicalDomain(bytesField(field.bytes, OpsetField::Domain)));
    if (opsets.versionOf(domain) == originalOpsets.versionOf(domain))
      out_.borrow(field.encoded);
  }
  for (const Opsets::Import& import : opsets.imports)
    if (originalOpsets.versionOf(import.domain) != import.version)
      out_.message(number, [&] {
        out_.bytes(OpsetField::Domain, import.domain.str());
        out_.integer(OpsetField::Version, import.version);
      });
}

void ModelWriter::encodeFunction(const Graph& body) {
  const llvm::StringRef original = recordFor(body).proto;
  if (original.empty()) {
    const auto [domain, name] = body.name.rsplit('.');
    out_.bytes(FunctionField::Name, name);
    out_.bytes(FunctionField::Domain, domain);
  }
  out_.copyExcept(original, {FunctionField::Input, FunctionField::Output, FunctionField::Node,
                             FunctionField::OpsetImport, FunctionField::ValueInfo});
  for (const Value* input : body.inputs())
    out_.bytes(FunctionField::Input, input->name);
  for (const Use& output : body.outputs().operands())
    out_.bytes(FunctionField::Output, output.value()->name);
  Remainder remainder = encodeNodes(FunctionField::Node, body);
  encodeOpsets(FunctionField::OpsetImport, body.opsets(), original);
  encodeValueInfos(FunctionField::ValueInfo, body, remainder);
}

void ModelWriter::encodeGraph(const Graph& graph, llvm::StringRef fallbackName) {
  const llvm::StringRef original = recordFor(graph).proto;
  Remainder remainder = encodeNodes(GraphField::Node, graph);
  if (original.empty())
    out_.bytes(GraphField::Name, graph.name.empty() ? fallbackName : graph.name);
  out_.copyOnly(original, {GraphField::Name});

  encodeInitializers(graph, remainder.initializers);
  encodeInputs(graph, remainder.initializers);
  encodeOutputs(graph);
  encodeValueInfos(GraphField::ValueInfo, graph, remainder);
  if (!recordFor(graph).hasMoved)
    encodeQuantizationAnnotations(remainder.quantized);
  out_.copyExcept(original, {GraphField::Node, GraphField::Name, GraphField::Initializer, GraphField::Input,
                             GraphField::Output, GraphField::ValueInfo, GraphField::Annotation,
                             GraphField::SparseInitializer});
}

ModelWriter::Remainder ModelWriter::encodeNodes(uint32_t number, const Graph& graph) {
  Remainder remainder;
  for (const Node& node : graph.nodes()) {
    const NodeRecord record = recordFor(node);
    if (node.isOp() && !record.isSparse)
      out_.message(number, [&] { encodeOp(node, record.proto); });
    else if (node.kind() == NodeKind::Constant && !graph.storesConstants)
      out_.message(number, [&] { encodeConstantOp(node); });
    gather(node, record, remainder);
  }
  return remainder;
}

bool ModelWriter::writesInferredTypes(const Graph& graph) const {
  const bool isFunction = !graph.parent() && &graph != &model_.mainGraph();
  return model_.isModified && !isFunction;
}

void ModelWriter::gather(const Node& node, const NodeRecord& record, Remainder& remainder) const {
  const bool isStored = node.kind() == NodeKind::Constant && node.graph()->storesConstants;
  if (const Tensor* tensor = isStored ? node.result()->constant : node.inputDefault();
      tensor || record.isSparse)
    remainder.initializers.push_back({node.result()->name, tensor, record});

  // In a model from another format, nothing else would tell a reader the results of an unknown op.
  const bool needsTypes =
      node.isOp() && !record.isSparse &&
      (record_ ? writesInferredTypes(*node.graph()) : !node.schema || node.schema->isDeclared);
  for (const Value& result : node.results()) {
    const auto& [info, quantization] = recordFor(result);
    if (!quantization.empty())
      remainder.quantized.push_back(&result);
    if (result.name.empty())
      continue;
    // A value that has taken the place of an output goes by the declaration of that.
    if (!info.empty() && (!result.isOutput() || bytesField(info, ValueInfoField::Name) == result.name))
      remainder.declared.push_back(&result);
    else if (needsTypes && !result.isOutput() && !result.constant && result.type.dtype != DType::Unknown)
      remainder.inferred.push_back(&result);
  }
}

void ModelWriter::encodeInitializers(const Graph& graph, std::vector<Initializer>& initializers) {
  if (const std::vector<Initializer>& parameters = recordFor(graph).quantizationParameters;
      !parameters.empty()) {
    llvm::DenseSet<llvm::StringRef> defined;
    for (const Node& node : graph.nodes())
      for (const Value& result : node.results())
        defined.insert(result.name);
    llvm::copy_if(parameters, std::back_inserter(initializers),
                  [&](const Initializer& parameter) { return !defined.contains(parameter.name); });
  }
  sortAsInFile(initializers, [](const Initializer& stored) { return stored.record.proto; });

  for (const Initializer& stored : initializers) {
    const llvm::StringRef proto = stored.record.proto;
    if (stored.record.isSparse)
      out_.message(GraphField::SparseInitializer, [&] { encodeSparseTensor(out_, stored.name, proto); });
    else
      out_.message(GraphField::Initializer,
                   [&] { encodeTensor(out_, *stored.tensor, stored.name, proto, dataFile_); });
  }
}

Type ModelWriter::typeToWrite(llvm::StringRef declared, const Type& known) const {
  // After a rewrite, ONNX's checker may see through a false shape that it could not before.
  const bool isStale = (record_ && record_->hasStaleShapes && known.hasRank) ||
                       (model_.isModified && contradicts(declared, known));
  return isStale || bytesField(declared, ValueInfoField::Type).empty() ? known : Type();
}

/// ONNX Runtime takes sizes of one name for equal, also where they come out of different subgraphs.
void ModelWriter::encodeDeclaration(uint32_t number, const Graph& graph, llvm::StringRef name,
                                    llvm::StringRef declared, const Type& type) {
  out_.message(number, [&] {
    if (type.dtype == DType::Unknown && recordFor(graph).hasMoved)
      encodeValueInfoWithoutSizeNames(out_, name, declared);
    else
      encodeValueInfo(out_, name, declared, type, model_.dims());
  });
}

void ModelWriter::encodeInputs(const Graph& graph, llvm::ArrayRef<Initializer> initializers) {
  struct Input {
    llvm::StringRef name;
    llvm::StringRef declaration;
    Type type;
  };
  std::vector<Input> inputs;
  for (const Value* input : graph.inputs()) {
    const llvm::StringRef declaration = recordFor(*input->producer()).declaration;
    inputs.push_back({input->name, declaration, input->type});
  }
  if (record_ && record_->irVersion < irVersionWithPlainInitializers) {
    for (const Initializer& stored : initializers)
      if (stored.tensor)
        inputs.push_back({stored.name, stored.record.declaration, Type::of(*stored.tensor, model_.dims())});
    sortAsInFile(inputs, [](const Input& input) { return input.declaration; });
  }
  for (const Input& input : inputs)
    encodeDeclaration(GraphField::Input, graph, input.name, input.declaration,
                      typeToWrite(input.declaration, input.type));
}

void ModelWriter::encodeOutputs(const Graph& graph) {
  const std::vector<llvm::StringRef>& declarations = recordFor(graph).outputs;
  const llvm::ArrayRef<Use> outputs = graph.outputs().operands();
  for (const Use& output : outputs) {
    const Value& value = *output.value();
    const llvm::StringRef declared =
        declarations.size() == outputs.size() ? declarations[output.position()] : "";
    encodeDeclaration(GraphField::Output, graph, value.name, declared, typeToWrite(declared, value.type));
  }
}

void ModelWriter::encodeValueInfos(uint32_t number, const Graph& graph, Remainder& remainder) {
  sortAsInFile(remainder.declared, [&](const Value* value) { return recordFor(*value).info; });
  for (const Value* value : remainder.declared) {
    const llvm::StringRef declared = recordFor(*value).info;
    Type type = namesakes_.applyTo(typeToWrite(declared, value->type));
    if (type.dtype == DType::Unknown && writesInferredTypes(graph) && !recordFor(graph).hasMoved)
      type = namesakes_.correct(declared, value->type);
    encodeDeclaration(number, graph, value->name, declared, type);
  }

  constexpr size_t lookahead = 16;
  const std::vector<const Value*>& inferred = remainder.inferred;
  for (size_t i = 0; i < inferred.size(); ++i) {
    const Value* soon = inferred[std::min(i + lookahead, inferred.size() - 1)];
    __builtin_prefetch(&soon->type);
    __builtin_prefetch(&soon->name);
    out_.message(number, [&] {
      out_.bytes(ValueInfoField::Name, inferred[i]->name);
      out_.raw(typeFieldOf(inferred[i]->type));
    });
  }
}

llvm::StringRef ModelWriter::typeFieldOf(const Type& type) {
  std::string& field =
      typeFields_[{type.dtype, type.opaque.id(), type.hasRank ? type.shape.array().data() : nullptr}];
  if (field.empty())
    field =
        encodeToString([&](Encoder& out) { encodeTypeField(out, namesakes_.applyTo(type), model_.dims()); });
  return field;
}

void ModelWriter::encodeQuantizationAnnotations(llvm::ArrayRef<const Value*> values) {
  for (const Value* value : values)
    out_.message(GraphField::Annotation, [&] {
      out_.bytes(AnnotationField::TensorName, value->name);
      out_.raw(recordFor(*value).quantization);
    });
}

} // namespace rulec::onnx_format
