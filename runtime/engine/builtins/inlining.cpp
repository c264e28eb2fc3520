#include "runtime/engine/builtins/inlining.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/ir/effects.h"
#include "runtime/ir/functions.h"
#include "runtime/ir/inference.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

size_t depthOf(const Graph& graph) { return graph.parent() ? depthOf(*graph.parent()) + 1 : 0; }

/// A rewrite adds only the nodes that its substitutes need, so a copy of `body` would lose the others.
bool losesEffects(const Graph& body, llvm::ArrayRef<Use> outputs) {
  llvm::DenseSet<const Node*> needed;
  for (const Use& output : outputs)
    needed.insert(output.value()->producer());
  for (const Node* node = body.outputs().previous(); node; node = node->previous()) {
    if (needed.contains(node))
      forEachRead(*node, [&](const Use& use) { needed.insert(use.value()->producer()); });
    else if (mayHaveEffects(*node))
      return true;
  }
  return false;
}

class Copier {
public:
  /// `call` is set when copying the body of its function.
  Copier(MatchContext& cx, const Graph& source, const Node* call)
      : cx_(cx), model_(cx.model()), source_(source), call_(call),
        binder_(dynamic_cast<FunctionBinder*>(model_.record.get())) {}

  /// Null for an operand that the call leaves out.
  void substitute(const Value* original, Value* copy) { copies_[original] = copy; }

  std::optional<List<Value*>> run() {
    llvm::SmallVector<Value*> outputs;
    if (!copyNodes(source_, cx_.graph(), outputs))
      return std::nullopt;
    return List<Value*>::copy(cx_.scratch(), outputs);
  }

private:
  /// What is not from the source is a capture, and stays itself.
  Value* copyOf(Value* original) const { return copies_.lookup_or(original, original); }

  bool copyNodes(const Graph& from, Graph& to, llvm::SmallVectorImpl<Value*>& outputs) {
    for (const Node& node : from.nodes()) {
      if (node.kind() == NodeKind::Input)
        continue;
      Node* copy = node.isOp() ? copyOp(node, to) : &copyConstant(node, to);
      if (!copy)
        return false;
      for (auto [original, result] : llvm::zip_equal(node.results(), copy->results())) {
        result.name = call_ ? llvm::StringRef() : original.name;
        result.isOmitted = original.isOmitted;
        result.properties = original.properties;
        result.type = combine(result.type, original.type, cx_.dims());
        substitute(&original, &result);
      }
      if (&to != &cx_.graph())
        to.append(*copy);
    }
    for (const Use& output : from.outputs().operands())
      outputs.push_back(copyOf(output.value()));
    return !llvm::is_contained(outputs, nullptr);
  }

  Node& copyConstant(const Node& node, Graph& to) {
    const Tensor& tensor = *node.result()->constant;
    return &to == &cx_.graph() ? *cx_.stageConstant(tensor)->producer() : model_.createConstant(to, tensor);
  }

  Node* copyOp(const Node& node, Graph& to) {
    if (hasSideEffects(node) || (node.schema && model_.schemaFor(to, node.op()) != node.schema))
      return nullptr;
    llvm::SmallVector<Attribute> attributes;
    for (Attribute attribute : node.attributes()) {
      if (attribute.kind == ArgumentKind::Graphs ||
          (attribute.kind == ArgumentKind::Graph && !copySubgraph(attribute, to)))
        return nullptr;
      using Binding = FunctionBinder::Binding;
      const Binding binding =
          call_ && binder_ ? binder_->bind(attribute, node.schema, *call_, source_) : Binding::Bound;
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
    copy.origin = node.origin ? node.origin : &node;
    // As in a file, a node that fails inference is kept as it is.
    llvm::consumeError(inferNode(copy));
    return &copy;
  }

  bool copySubgraph(Attribute& attribute, Graph& parent) {
    // Calls in subgraphs would nest them deeper than a reader accepts. One level is kept for types.
    if (call_ && depthOf(parent) + 1 >= parent.model().limits.subgraphs)
      return false;
    const Graph& original = *attribute.as<Graph*>();
    Graph& copy = &parent == &cx_.graph() ? cx_.stageSubgraph() : model_.createSubgraph(parent);
    copy.name = original.name;
    for (const Value* input : original.inputs()) {
      if (input->producer()->inputDefault())
        return false;
      substitute(input, copy.addInput(input->name, input->type));
    }
    attribute.value = toWord(&copy);
    llvm::SmallVector<Value*> outputs;
    const bool isCopied = copyNodes(original, copy, outputs);
    if (isCopied)
      copy.setOutputs(outputs);
    else
      clearGraph(copy);
    return isCopied;
  }

  MatchContext& cx_;
  Model& model_;
  const Graph& source_;
  const Node* call_;
  FunctionBinder* binder_;
  llvm::DenseMap<const Value*, Value*> copies_;
};

const Graph& topLevelOf(const Graph& graph) { return graph.parent() ? topLevelOf(*graph.parent()) : graph; }

bool mayInline(MatchContext& cx, const Graph& body) {
  const Graph& into = cx.graph();
  const bool importsAreThere = llvm::all_of(body.opsets().imports, [&](const Opsets::Import& import) {
    // The default domain may differ, since the ops are compared one by one.
    return !import.domain || into.opsets().versionOf(import.domain) == import.version;
  });
  return importsAreThere && &topLevelOf(into) == &into.model().mainGraph() &&
         cx.analyses().get<InliningGrowth>().of(body).has_value();
}

const Graph* calleeGiving(MatchContext& cx, List<Value*> results) {
  return results.empty() || results[0] == cx.gap() ? nullptr : calleeOf(*results[0]->producer());
}

} // namespace

std::optional<List<Value*>> inlineSubgraph(MatchContext& cx, Graph* subgraph) {
  if (subgraph->parent() != &cx.graph() || !subgraph->inputs().empty() ||
      losesEffects(*subgraph, subgraph->outputs().operands()))
    return std::nullopt;
  return Copier(cx, *subgraph, nullptr).run();
}

std::optional<List<Value*>> inlineCall(MatchContext& cx, List<Value*> results) {
  const Graph* body = calleeGiving(cx, results);
  if (!body)
    return std::nullopt;
  const Node* call = results[0]->producer();
  if (call->operands().size() > body->inputs().size() || !mayInline(cx, *body) ||
      losesEffects(*body, body->outputs().operands().take_front(results.size())))
    return std::nullopt;

  Copier copier(cx, *body, call);
  for (const auto& [position, input] : llvm::enumerate(body->inputs()))
    copier.substitute(input, call->operand(position));
  const std::optional<List<Value*>> outputs = copier.run();
  if (!outputs || llvm::any_of(results, [&](const Value* result) {
        return result->producer() != call || result->position() >= outputs->size();
      }))
    return std::nullopt;
  return List<Value*>::generate(cx.scratch(), results.size(),
                                [&](size_t i) { return (*outputs)[results[i]->position()]; });
}

std::optional<int64_t> inliningGrowth(MatchContext& cx, List<Value*> results) {
  const Graph* body = calleeGiving(cx, results);
  return body ? cx.analyses().get<InliningGrowth>().of(*body) : std::nullopt;
}

} // namespace rulec::builtins
