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
  llvm::stable_sort(elements, [&](const T& a, const T& b) { return place(a) < place(b); });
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
      out_.raw(field.encoded);
  out_.message(ModelField::Graph, [&] { encodeGraph(graph, "main"); });
  encodeOpsets(ModelField::OpsetImport, graph.opsets(), original);
  for (const Field& field : Fields(original))
    if (field.number > ModelField::OpsetImport && field.number != ModelField::Function)
      out_.raw(field.encoded);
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
      out_.raw(field.encoded);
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
  encodeNodes(FunctionField::Node, body);
  encodeOpsets(FunctionField::OpsetImport, body.opsets(), original);
  encodeValueInfos(FunctionField::ValueInfo, body);
}

void ModelWriter::encodeGraph(const Graph& graph, llvm::StringRef fallbackName) {
  const llvm::StringRef original = recordFor(graph).proto;
  encodeNodes(GraphField::Node, graph);
  if (original.empty())
    out_.bytes(GraphField::Name, graph.name.empty() ? fallbackName : graph.name);
  out_.copyOnly(original, {GraphField::Name});

  const std::vector<Initializer> initializers = initializersOf(graph);
  for (const Initializer& stored : initializers) {
    const llvm::StringRef proto = stored.record.proto;
    if (stored.record.isSparse)
      out_.message(GraphField::SparseInitializer, [&] { encodeSparseTensor(out_, stored.name, proto); });
    else
      out_.message(GraphField::Initializer,
                   [&] { encodeTensor(out_, *stored.tensor, stored.name, proto, dataFile_); });
  }

  encodeInputs(graph, initializers);
  encodeOutputs(graph);
  encodeValueInfos(GraphField::ValueInfo, graph);
  encodeQuantizationAnnotations(graph);
  out_.copyExcept(original, {GraphField::Node, GraphField::Name, GraphField::Initializer, GraphField::Input,
                             GraphField::Output, GraphField::ValueInfo, GraphField::Annotation,
                             GraphField::SparseInitializer});
}

void ModelWriter::encodeNodes(uint32_t number, const Graph& graph) {
  for (const Node& node : graph.nodes()) {
    if (node.isOp() && !recordFor(node).isSparse)
      out_.message(number, [&] { encodeOp(node); });
    else if (node.kind() == NodeKind::Constant && !graph.storesConstants)
      out_.message(number, [&] { encodeConstantOp(node); });
  }
}

std::vector<Initializer> ModelWriter::initializersOf(const Graph& graph) const {
  std::vector<Initializer> initializers;
  for (const Node& node : graph.nodes()) {
    const bool isStored = node.kind() == NodeKind::Constant && graph.storesConstants;
    const Tensor* tensor = isStored ? node.result()->constant : node.inputDefault();
    if (tensor || recordFor(node).isSparse)
      initializers.push_back({node.result()->name, tensor, recordFor(node)});
  }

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
  return initializers;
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

void ModelWriter::encodeValueInfos(uint32_t number, const Graph& graph) {
  const bool isFunction = !graph.parent() && &graph != &model_.mainGraph();
  const bool writesInferredTypes = model_.isModified && !isFunction;
  const auto isWorthWriting = [](const Value& value) {
    return !value.isOutput() && !value.constant && value.type.dtype != DType::Unknown;
  };
  // A value that has taken the place of an output goes by the declaration of that.
  const auto keepsItsInfo = [&](const Value& value) {
    const llvm::StringRef info = recordFor(value).info;
    return !info.empty() && (!value.isOutput() || bytesField(info, ValueInfoField::Name) == value.name);
  };
  std::vector<const Value*> values;
  for (const Node& node : graph.nodes()) {
    // In a model from another format, nothing else would tell a reader the results of an unknown op.
    const bool isUnknownOp = !node.schema || node.schema->isDeclared;
    const bool needsTypes =
        node.isOp() && !recordFor(node).isSparse && (record_ ? writesInferredTypes : isUnknownOp);
    for (const Value& result : node.results())
      if (!result.name.empty() && (keepsItsInfo(result) || (needsTypes && isWorthWriting(result))))
        values.push_back(&result);
  }
  sortAsInFile(values, [&](const Value* value) { return recordFor(*value).info; });
  for (const Value* value : values) {
    const llvm::StringRef declared = recordFor(*value).info;
    Type type = namesakes_.applyTo(typeToWrite(declared, value->type));
    if (type.dtype == DType::Unknown && writesInferredTypes && !recordFor(graph).hasMoved)
      type = namesakes_.correct(declared, value->type);
    encodeDeclaration(number, graph, value->name, declared, type);
  }
}

void ModelWriter::encodeQuantizationAnnotations(const Graph& graph) {
  if (recordFor(graph).hasMoved)
    return;
  for (const Node& node : graph.nodes())
    for (const Value& result : node.results())
      if (const llvm::StringRef parameters = recordFor(result).quantization; !parameters.empty())
        out_.message(GraphField::Annotation, [&] {
          out_.bytes(AnnotationField::TensorName, result.name);
          out_.raw(parameters);
        });
}

} // namespace rulec::onnx_format
