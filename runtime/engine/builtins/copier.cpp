#include "runtime/engine/builtins/copier.h"

#include "runtime/ir/functions.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/subgraph_records.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

size_t depthOf(const Graph& graph) { return graph.parent() ? depthOf(*graph.parent()) + 1 : 0; }

} // namespace

/// One level is kept for types.
bool hasRoomForSubgraph(const Graph& parent) { return depthOf(parent) + 1 < parent.model().limits.subgraphs; }

SubgraphRecorder* subgraphRecorderOf(const Model& model) {
  return dynamic_cast<SubgraphRecorder*>(model.record.get());
}

/// The copy of an op may have other attributes, so it has an origin instead of a record.
void shareRecords(const Value& original, Value& copy) {
  copy.record = original.record;
  if (!original.producer()->isOp())
    copy.producer()->record = original.producer()->record;
}

Type withoutSymbols(Type type, DimTable& dims) {
  llvm::SmallVector<Dim, 8> shape;
  for (const Dim size : type.shape)
    shape.push_back(size.isNumber() ? size : Dim());
  if (type.hasRank)
    type.shape = dims.shape(shape);
  type.hasElements = false;
  type.elements = {};
  return type;
}

Copier::Copier(MatchContext& cx) : cx_(cx), model_(cx.model()), recorder_(subgraphRecorderOf(model_)) {}

void Copier::setCall(const Node& call, const Graph& body) {
  call_ = &call;
  callee_ = &body;
  binder_ = dynamic_cast<FunctionBinder*>(model_.record.get());
}

std::optional<List<Value*>> Copier::copyNodes(const Graph& from, Graph& to) {
  for (const Node& node : from.nodes())
    if (node.kind() != NodeKind::Input && !copyNode(node, to))
      return std::nullopt;
  const llvm::ArrayRef<Use> originals = from.outputs().operands();
  const auto outputs = List<Value*>::generate(cx_.scratch(), originals.size(),
                                              [&](size_t i) { return copyOf(originals[i].value()); });
  return llvm::is_contained(outputs.array(), nullptr) ? std::nullopt : std::optional(outputs);
}

bool Copier::copyNode(const Node& node, Graph& to) {
  const size_t bytes =
      sizeof(Node) + (node.operands().size() * sizeof(Use)) + (node.results().size() * sizeof(Value));
  if (!cx_.spend(bytes / sizeof(Word)))
    return false;
  Node* copy = node.isOp() ? copyOp(node, to) : &copyConstant(node, to);
  if (!copy)
    return false;
  for (auto [original, result] : llvm::zip_equal(node.results(), copy->results())) {
    result.name = call_ || isRepeated_ ? llvm::StringRef() : original.name;
    result.isOmitted = original.isOmitted;
    result.properties = original.properties;
    result.type = combine(result.type, typeForCopy(original), cx_.dims());
    // What one graph declares may clash with the declarations of another, so it does not move out.
    if (recorder_ && &to != &cx_.graph())
      shareRecords(original, result);
    substitute(&original, &result);
  }
  if (&to != &cx_.graph())
    to.append(*copy);
  return true;
}

Type Copier::typeForCopy(const Value& original) const {
  return isRepeated_ ? withoutSymbols(original.type, cx_.dims()) : original.type;
}

Node& Copier::copyConstant(const Node& node, Graph& to) {
  const Value& original = *node.result();
  if (&to != &cx_.graph())
    return model_.createConstant(to, *original.constant);
  // Unrolling must not multiply the weights.
  return *(isRepeated_ ? cx_.stageCopyOf(original) : cx_.stageConstant(*original.constant))->producer();
}

Node* Copier::copyOp(const Node& node, Graph& to) {
  if ((node.isLive() && hasSideEffects(node)) ||
      (node.schema && model_.schemaFor(to, node.op()) != node.schema))
    return nullptr;
  // Each copy of an op with a seed would draw the same numbers.
  if (isRepeated_ && node.schema && !node.schema->isDeterministic)
    return nullptr;
  llvm::SmallVector<Attribute> attributes;
  for (Attribute attribute : node.attributes()) {
    if (attribute.kind == ArgumentKind::Graphs ||
        (attribute.kind == ArgumentKind::Graph && !copySubgraph(attribute, to)))
      return nullptr;
    using Binding = FunctionBinder::Binding;
    const Binding binding =
        binder_ ? binder_->bind(attribute, node.schema, *call_, *callee_) : Binding::Bound;
    if (binding == Binding::Impossible)
      return nullptr;
    if (binding == Binding::Bound)
      attributes.push_back(attribute);
  }
  llvm::SmallVector<Value*> operands;
  for (const Use& use : node.operands())
    operands.push_back(copyOf(use.value()));

  Node& copy = model_.createOp(to, node.op(), node.schema, operands, attributes, node.results().size());
  copy.name = node.name;
  copy.origin = node.origin || !node.isLive() ? node.origin : &node;
  // As in a file, a node that fails inference is kept as it is.
  llvm::consumeError(inferNode(copy));
  return &copy;
}

bool Copier::copySubgraph(Attribute& attribute, Graph& parent) {
  const Graph& original = *attribute.as<Graph*>();
  const bool sinks = call_ || depthOf(parent) >= depthOf(original);
  if (sinks && !hasRoomForSubgraph(parent))
    return false;
  Graph& copy = cx_.stagedSubgraphs().create(parent);
  copies_.subgraphs[&original] = &copy;
  copy.name = original.name;
  if (recorder_)
    copy.record = recorder_->recordForMovedCopy(original);
  for (const Value* input : original.inputs()) {
    if (input->producer()->inputDefault())
      return false;
    Value& inputCopy = *copy.addInput(input->name, typeForCopy(*input));
    inputCopy.properties = input->properties;
    if (recorder_)
      shareRecords(*input, inputCopy);
    substitute(input, &inputCopy);
  }
  attribute.value = toWord(&copy);
  const std::optional<List<Value*>> outputs = copyNodes(original, copy);
  if (outputs)
    copy.setOutputs(outputs->array());
  return outputs.has_value();
}

} // namespace rulec::builtins
