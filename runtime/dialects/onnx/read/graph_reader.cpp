#include "runtime/dialects/onnx/read/graph_reader.h"

#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/read/attributes.h"
#include "runtime/dialects/onnx/read/claims.h"
#include "runtime/dialects/onnx/read/tensors.h"
#include "runtime/dialects/onnx/read/types.h"
#include "runtime/dialects/onnx/wire/encoder.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/ir/values_by_name.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

llvm::Error definedTwice(llvm::StringRef name) { return failure("the value {:?} is defined twice", name); }

/// Trailing results that are left out are dropped, unless their number may mean something.
size_t resultCountOf(const NodeOutline& node, const OpSchema* schema) {
  size_t count = node.outputs.size();
  // The number of results is what puts an old BatchNormalization into training mode.
  if (!schema || node.op.type == "BatchNormalization")
    return count;
  const auto isOptional = [&](const ResultSchema* result) {
    return result && result->presence == Presence::Optional;
  };
  while (count > 1 && node.outputs[count - 1].empty() && isOptional(schema->resultAt(count - 1)))
    --count;
  return count;
}

using Operands = llvm::SmallVector<Value*, 8>;

/// Null if each operand that has a name was found.
const llvm::StringRef* firstUndefined(const NodeOutline& node, const Operands& operands) {
  for (size_t i = 0; i < operands.size(); ++i)
    if (!operands[i] && !node.inputs[i].empty())
      return &node.inputs[i];
  return nullptr;
}

/// Reads one graph, and is the scope of its names.
class GraphReader {
public:
  GraphReader(const GraphOutline& outline, Graph& graph, ModelRecord& record, const GraphReader* outer,
              bool isLoopBody = false)
      : outline_(outline), graph_(graph), model_(graph.model()), modelRecord_(record),
        record_(record.graphs.emplace_back()), outer_(outer), isMain_(&graph == &model_.mainGraph()),
        isInFunction_(outer ? outer->isInFunction_ : !isMain_), isLoopBody_(isLoopBody) {}

  llvm::Error read() {
    record_.proto = outline_.proto;
    graph_.record = &record_;
    graph_.name = outline_.name;
    scope_.reserve(outline_.nodes.size() + outline_.initializers.size() + outline_.inputs.size());
    for (const auto step : {&GraphReader::readStoredValues, &GraphReader::readNodes,
                            &GraphReader::readOutputs, &GraphReader::readAnnotations})
      if (llvm::Error error = (this->*step)())
        return error;
    return llvm::Error::success();
  }

private:
  enum class Progress : uint8_t { Unread, Waiting, Read };

  template <typename Record> Record* save(const Record& record) {
    return new (model_.arena().Allocate<Record>()) Record(record);
  }

  Value* find(llvm::StringRef name) const {
    if (Value* value = scope_.find(name))
      return value;
    return outer_ && !producers_.contains(name) ? outer_->find(name) : nullptr;
  }

  llvm::Error define(llvm::StringRef name, Value& value) {
    if (name.empty())
      return failure("an input or an initializer of the graph {:?} has no name", graph_.name);
    value.name = name;
    return scope_.insert(value) ? llvm::Error::success() : definedTwice(name);
  }

  /// A function may be called with any types. Elsewhere runtimes check a declared dtype, but not a shape.
  void declare(Value& value, llvm::StringRef valueInfo) {
    const Node& producer = *value.producer();
    if (!isInFunction_ && producer.isOp() && producer.graph() == &graph_ && !value.constant)
      value.type =
          combine(value.type, readDeclaredType(valueInfo, Trust::DType, model_.dims()), model_.dims());
  }

  /// Runtimes do not check the shapes that a subgraph is fed. They do make a Loop's count and condition, its
  /// body's first two inputs, in the declared rank.
  Trust trustInInput(size_t position) const {
    if (isMain_)
      return Trust::Everything;
    if (isInFunction_)
      return Trust::Nothing;
    return isLoopBody_ && position < 2 ? Trust::DTypeAndRank : Trust::DType;
  }

  /// Inputs and initializers.
  llvm::Error readStoredValues() {
    for (const Named& input : outline_.inputs)
      listed_.try_emplace(input.name);
    for (const Stored& stored : outline_.initializers)
      if (llvm::Error error = readIfListed(stored, /*isSparse=*/false))
        return error;
    for (const Stored& stored : outline_.sparseInitializers)
      if (llvm::Error error = readIfListed(stored, /*isSparse=*/true))
        return error;
    if (llvm::Error error = readInputs())
      return error;
    return readConstants();
  }

  llvm::Expected<Tensor> readInitializer(const Stored& stored) {
    llvm::Expected<Tensor> tensor = readTensor(bytesOfFieldAt(stored.field), modelRecord_);
    if (!tensor)
      return failure("the initializer {:?}: {}", stored.name, llvm::toString(tensor.takeError()));
    return tensor;
  }

  llvm::Error readIfListed(const Stored& stored, bool isSparse) {
    const auto listed = listed_.find(stored.name);
    if (listed == listed_.end())
      return llvm::Error::success();
    Initializer& initializer = listed->second;
    if (initializer.tensor || initializer.record.isSparse)
      return definedTwice(stored.name);
    initializer = {stored.name, nullptr, {bytesOfFieldAt(stored.field), {}, isSparse}};
    if (isSparse)
      return llvm::Error::success();
    llvm::Expected<Tensor> tensor = readInitializer(stored);
    if (!tensor)
      return tensor.takeError();
    initializer.tensor = model_.save(std::move(*tensor));
    return llvm::Error::success();
  }

  /// Whether an initializer is among the inputs only because the format required that.
  bool isOnlyListed(const Initializer& initializer) const {
    return initializer.tensor && modelRecord_.irVersion < irVersionWithPlainInitializers;
  }

  llvm::Error readInputs() {
    for (const Named& input : outline_.inputs) {
      Initializer& initializer = listed_[input.name];
      initializer.record.declaration = input.proto;
      if (isOnlyListed(initializer))
        continue;
      const Trust trust = trustInInput(graph_.inputs().size());
      Value& value = *graph_.addInput(input.name, readDeclaredType(input.proto, trust, model_.dims()),
                                      initializer.tensor);
      value.producer()->record = save(SavedNodeRecord{.record = initializer.record});
      if (llvm::Error error = define(input.name, value))
        return error;
    }
    separateNamesakes(graph_);
    return llvm::Error::success();
  }

  llvm::Error readConstants() {
    const std::vector<Stored>& dense = outline_.initializers;
    for (size_t i = 0; i < dense.size(); ++i) {
      scope_.prefetch(dense[std::min(i + ValuesByName::lookahead, dense.size() - 1)].name);
      if (llvm::Error error = readConstant(dense[i]))
        return error;
    }
    for (const Stored& sparse : outline_.sparseInitializers)
      if (!listed_.contains(sparse.name))
        if (llvm::Error error = addConstant(sparse.name, createSparseConstant(bytesOfFieldAt(sparse.field))))
          return error;
    return llvm::Error::success();
  }

  llvm::Error readConstant(const Stored& stored) {
    if (const auto listed = listed_.find(stored.name); listed != listed_.end()) {
      if (!isOnlyListed(listed->second))
        return llvm::Error::success();
      Node& node = model_.createConstant(graph_, *listed->second.tensor);
      node.record = save(SavedNodeRecord{.record = listed->second.record});
      return addConstant(stored.name, node);
    }
    llvm::Expected<Tensor> tensor = readInitializer(stored);
    if (!tensor)
      return tensor.takeError();
    Node& node = model_.createConstant(graph_, std::move(*tensor));
    node.record = stored.field;
    return addConstant(stored.name, node);
  }

  llvm::Error addConstant(llvm::StringRef name, Node& node) {
    graph_.append(node);
    return define(name, *node.result());
  }

  Node& createSparseConstant(llvm::StringRef sparseTensor) {
    const Name op("Constant");
    Node& node = model_.createOp(graph_, op, model_.schemaFor(graph_, op), {},
                                 sparseValueAttribute(sparseTensor, model_.arena()), 1);
    node.result()->type = readSparseType(sparseTensor, model_.dims());
    node.record = save(SavedNodeRecord{.record = {sparseTensor, {}, true}});
    return node;
  }

  std::string describeNode(size_t index) const {
    const NodeOutline node(outline_.nodes[index]);
    if (!node.name.empty())
      return fmt::format("the node {:?}", node.name);
    if (!node.outputs.empty() && !node.outputs.front().empty())
      return fmt::format("the {:?} node that gives {:?}", node.op.type, node.outputs.front());
    return fmt::format("node {} of the graph {:?}", index + 1, graph_.name);
  }

  llvm::Error definedTwiceBy(llvm::StringRef name, size_t index) const {
    return failure("the value {:?} is defined twice, the second time by {}", name, describeNode(index));
  }

  /// Files are nearly always sorted, and need no index of producers. A subgraph does, since a name that it
  /// has yet to define may also be an outer one.
  llvm::Error readNodes() {
    if (outer_)
      return readUnsortedNodes(0);
    llvm::SmallVector<NodeOutline, ValuesByName::lookahead> batch;
    for (size_t index = 0; index < outline_.nodes.size();) {
      outlineBatch(index, batch);
      for (const NodeOutline& node : batch) {
        const Operands operands = operandsOf(node);
        if (firstUndefined(node, operands) ||
            !llvm::all_of(node.captures(), [&](llvm::StringRef name) { return name.empty() || find(name); }))
          return readUnsortedNodes(index);
        if (llvm::Error error = readNodeAt(index++, node, operands))
          return error;
      }
    }
    return llvm::Error::success();
  }

  /// The cache misses of their names then overlap.
  void outlineBatch(size_t first, llvm::SmallVectorImpl<NodeOutline>& batch) const {
    batch.clear();
    for (const char* field :
         llvm::ArrayRef(outline_.nodes).drop_front(first).take_front(ValuesByName::lookahead)) {
      const NodeOutline& node = batch.emplace_back(field);
      for (const llvm::StringRef name : node.outputs)
        scope_.prefetch(name);
      // The first operand is mostly a recent result, and the others often weights.
      for (const llvm::StringRef name : llvm::ArrayRef(node.inputs).drop_front(!node.inputs.empty()))
        scope_.prefetch(name);
    }
  }

  /// Null for those that are left out, or not defined.
  Operands operandsOf(const NodeOutline& node) const {
    Operands operands;
    for (const llvm::StringRef name : node.inputs)
      operands.push_back(name.empty() ? nullptr : find(name));
    return operands;
  }

  llvm::Error readUnsortedNodes(size_t first) {
    for (size_t index = first; index < outline_.nodes.size(); ++index)
      for (const llvm::StringRef name : NodeOutline(outline_.nodes[index]).outputs)
        if (!name.empty() && (scope_.find(name) || !producers_.try_emplace(name, index).second))
          return definedTwiceBy(name, index);

    progress_.assign(outline_.nodes.size(), Progress::Unread);
    for (size_t index = first; index < outline_.nodes.size(); ++index)
      if (llvm::Error error = readWithProducers(index))
        return error;
    return llvm::Error::success();
  }

  llvm::Error readNodeAt(size_t index, const NodeOutline& outline, const Operands& operands) {
    if (llvm::Error error = readNode(outline, operands, outline_.nodes[index]))
      return failure("{}: {}", describeNode(index), llvm::toString(std::move(error)));
    for (Value& result : graph_.outputs().previous()->results())
      if (!result.isOmitted && !scope_.insert(result))
        return definedTwiceBy(result.name, index);
    return llvm::Error::success();
  }

  /// Reads a node after the nodes that it needs, depth first, which keeps a sorted file in its order.
  /// The nodes that are `Waiting` form the path from `first` to the top of the stack.
  llvm::Error readWithProducers(size_t first) {
    llvm::SmallVector<size_t> stack{first};
    while (!stack.empty()) {
      const size_t index = stack.back();
      if (progress_[index] == Progress::Read) {
        stack.pop_back();
        continue;
      }
      progress_[index] = Progress::Waiting;
      const NodeOutline node(outline_.nodes[index]);
      const size_t height = stack.size();
      const llvm::SmallVector<llvm::StringRef, 4> reads = node.reads();
      for (const llvm::StringRef name : llvm::reverse(reads)) {
        const auto found = producers_.find(name);
        if (found == producers_.end() || progress_[found->second] == Progress::Read)
          continue;
        if (progress_[found->second] == Progress::Waiting)
          return failure("the graph has a cycle: {} reads {:?}, which depends on it", describeNode(index),
                         name);
        stack.push_back(found->second);
      }
      if (stack.size() > height)
        continue;
      if (llvm::Error error = readNodeAt(index, node, operandsOf(node)))
        return error;
      progress_[index] = Progress::Read;
    }
    return llvm::Error::success();
  }

  /// An op of ONNX's own may lack a schema, since runtimes add some. Its opset, though, must be one we know.
  llvm::Error checkOpset(Name op, llvm::StringRef domain) const {
    if (!isStandardOp(op))
      return llvm::Error::success();
    const Name imported(canonicalDomain(domain));
    const llvm::StringRef shown = imported ? imported.str() : "ai.onnx";
    const std::optional<int64_t> version = graph_.opsets().versionOf(imported);
    if (!version)
      return failure("no opset of {} is imported", shown);
    const std::optional<OpsetRange> range = supportedOpsets(imported);
    if (!range || range->contains(*version))
      return llvm::Error::success();
    return failure("it is from opset {} of {}, but only opsets {} to {} are supported", *version, shown,
                   range->oldest, range->newest);
  }

  llvm::Expected<Graph*> readSubgraph(llvm::StringRef proto, Name owner) {
    Graph& subgraph = model_.createSubgraph(graph_);
    // In an old file an initializer would have to be an input too, and a subgraph's inputs are fixed.
    subgraph.storesConstants = modelRecord_.irVersion >= irVersionWithPlainInitializers;
    if (llvm::Error error =
            GraphReader(GraphOutline::ofGraph(proto), subgraph, modelRecord_, this, owner.str() == "Loop")
                .read())
      return error;
    return &subgraph;
  }

  llvm::Error readNode(const NodeOutline& outline, const Operands& operands, const char* field) {
    if (outline.op.type.empty())
      return failure("it has no op type");
    const Name op = modelRecord_.ops.nameOf(outline.op);
    const OpSchema* schema = model_.schemaFor(graph_, op);
    if (!schema)
      if (llvm::Error error = checkOpset(op, outline.op.domain))
        return error;

    if (const llvm::StringRef* name = firstUndefined(outline, operands))
      return failure("it reads {:?}, which nothing defines", *name);

    llvm::SmallVector<Attribute, 8> attributes;
    llvm::SmallDenseSet<uint32_t, 16> attributeNames;
    for (const llvm::StringRef encoded : outline.attributes) {
      llvm::Expected<Attribute> attribute =
          readAttribute(encoded, schema, model_, modelRecord_,
                        [&](llvm::StringRef graph) { return readSubgraph(graph, op); });
      if (!attribute)
        return attribute.takeError();
      if (!attributeNames.insert(attribute->name.id()).second)
        return failure("it has the attribute {:?} twice", attribute->name.str());
      attributes.push_back(*attribute);
    }

    Node& node = model_.createOp(graph_, op, schema, operands, attributes, resultCountOf(outline, schema));
    node.name = outline.name;
    node.record = field;
    for (auto [result, name] : llvm::zip(node.results(), outline.outputs)) {
      result.name = name;
      result.isOmitted = name.empty();
    }
    graph_.append(node);
    return llvm::Error::success();
  }

  llvm::Error readOutputs() {
    std::vector<Value*> outputs;
    for (const Named& output : outline_.outputs) {
      Value* value = find(output.name);
      if (!value)
        return failure("the graph {:?} returns {:?}, which nothing defines", graph_.name, output.name);
      declare(*value, output.proto);
      outputs.push_back(value);
      record_.outputs.push_back(output.proto);
    }
    graph_.setOutputs(outputs);
    return llvm::Error::success();
  }

  ValueRecord& recordFor(Value& value) {
    ValueRecord* record = save(value.record ? *recordOf(value) : ValueRecord());
    value.record = record;
    return *record;
  }

  /// `value_info` and quantization annotations. Those of values that the graph does not define say nothing.
  llvm::Error readAnnotations() {
    for (const Named& info : outline_.valueInfos) {
      if (Value* value = scope_.find(info.name)) {
        recordFor(*value).info = info.proto;
        declare(*value, info.proto);
      }
    }

    llvm::DenseSet<llvm::StringRef> parameters;
    for (const Named& annotation : outline_.annotations) {
      Value* value = scope_.find(annotation.name);
      if (!value)
        continue;
      ValueRecord& record = recordFor(*value);
      record.quantization = model_.save(encodeToString(
          [&](Encoder& out) { out.copyExcept(annotation.proto, {AnnotationField::TensorName}); }));
      for (const Field& field : Fields(annotation.proto)) {
        const llvm::StringRef name = bytesField(field.bytes, EntryField::Value);
        if (field.number == AnnotationField::Parameter && parameters.insert(name).second)
          if (llvm::Error error = keepQuantizationParameter(name))
            return error;
      }
    }
    return llvm::Error::success();
  }

  llvm::Error keepQuantizationParameter(llvm::StringRef name) {
    const Value* value = find(name);
    if (!value || (value->producer()->kind() == NodeKind::Input && value->producer()->graph() == &graph_))
      return llvm::Error::success();
    const Node& producer = *value->producer();
    if (producer.kind() != NodeKind::Constant || producer.graph() != &graph_)
      return failure("a quantization annotation names {:?}, which is not an initializer of its graph", name);
    record_.quantizationParameters.push_back({name, model_.save(*value->constant), recordOf(producer)});
    return llvm::Error::success();
  }

  const GraphOutline& outline_;
  Graph& graph_;
  Model& model_;
  ModelRecord& modelRecord_;
  GraphRecord& record_;
  const GraphReader* outer_;
  const bool isMain_;
  const bool isInFunction_;
  const bool isLoopBody_;
  ValuesByName scope_;
  /// By the name of each input: its initializer, which may be empty.
  llvm::DenseMap<llvm::StringRef, Initializer> listed_;
  /// Where nodes are not read in the order of the file: the index of the one that gives each name.
  llvm::DenseMap<llvm::StringRef, size_t> producers_;
  std::vector<Progress> progress_;
};

} // namespace

llvm::Error readGraph(const GraphOutline& outline, Graph& graph, ModelRecord& record) {
  return GraphReader(outline, graph, record, nullptr).read();
}

} // namespace rulec::onnx_format
