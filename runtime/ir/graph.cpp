#include "runtime/ir/graph.h"

#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace rulec {

Name pseudoOp(NodeKind kind) {
  static const std::array names{Name(), Name("<constant>"), Name("<input>"), Name("<outputs>")};
  return names[static_cast<size_t>(kind)];
}

void Node::visitSubgraphs(llvm::function_ref<void(Graph&)> visit) const {
  for (const Attribute& attribute : attributes()) {
    if (attribute.kind == ArgumentKind::Graph)
      visit(*attribute.as<Graph*>());
    else if (attribute.kind == ArgumentKind::Graphs)
      for (Graph* subgraph : attribute.as<List<Graph*>>())
        visit(*subgraph);
  }
}

Value* Graph::addInput(llvm::StringRef inputName, Type type, const Tensor* defaultValue) {
  static const Name defaultName("default");
  const Attribute attribute{defaultName, ArgumentKind::Tensor, toWord(defaultValue)};
  Node& node = model_->createNode(*this, NodeKind::Input, pseudoOp(NodeKind::Input), {},
                                  llvm::ArrayRef(&attribute, defaultValue ? 1 : 0), 1);
  append(node);
  node.result()->name = inputName;
  node.result()->type = type;
  return inputs_.emplace_back(node.result());
}

void Graph::setOutputs(llvm::ArrayRef<Value*> values) {
  Node& node = model_->createNode(*this, NodeKind::Outputs, pseudoOp(NodeKind::Outputs), values, {}, 0);
  Node* last = outputs_ ? outputs_->previous_ : nullptr;
  if (outputs_)
    retire(*outputs_);
  outputs_ = &node;
  node.previous_ = last;
  (last ? last->next_ : first_) = &node;
  node.order_ = endLabel;
  node.isLive_ = true;
  for (Use& use : node.operands())
    use.link();
}

void Graph::moveBefore(Node& position, Node& node) {
  if (&position == &node || node.next_ == &position)
    return;
  unlink(node);
  link(position, node);
}

void Graph::takeOver(Node& node) {
  node.forEachSubgraph([&](Graph& subgraph) { subgraph.owner_ = &node; });
  if (node.kind_ == NodeKind::Constant)
    Model::tensorOf(node).setLoose(false);
}

void Graph::letGo(Node& node) {
  if (node.kind_ == NodeKind::Input)
    llvm::erase(inputs_, node.result());
  retireSubgraphs(node);
}

void Graph::retireSubgraphs(Node& node) {
  node.forEachSubgraph([&](Graph& subgraph) {
    if (subgraph.owner_ != &node)
      return;
    subgraph.owner_ = nullptr;
    subgraph.size_ = {};
    for (Node* inner = subgraph.first_; inner; inner = inner->next_) {
      retire(*inner);
      retireSubgraphs(*inner);
    }
  });
}

void walk(const Graph& graph, llvm::function_ref<void(Node&)> visit) {
  for (Node& node : graph.nodes()) {
    visit(node);
    node.forEachSubgraph([&](Graph& subgraph) { walk(subgraph, visit); });
  }
}

void forEachRead(const Node& node, llvm::function_ref<void(Use&)> visit) {
  for (Use& use : node.operands())
    if (use.value())
      visit(use);
  node.forEachSubgraph([&](Graph& subgraph) { forEachCapture(subgraph, visit); });
}

void forEachCapture(const Graph& subgraph, llvm::function_ref<void(Use&)> visit) {
  const auto visitIfCaptured = [&](Use& use) {
    if (use.value()->producer()->graph() != &subgraph)
      visit(use);
  };
  for (const Node& node : subgraph.nodes())
    forEachRead(node, visitIfCaptured);
  forEachRead(subgraph.outputs(), visitIfCaptured);
}

bool hasSideEffects(const Node& node) {
  bool found = node.schema && node.schema->hasSideEffects;
  node.forEachSubgraph(
      [&](Graph& subgraph) { found = found || llvm::any_of(subgraph.nodes(), hasSideEffects); });
  return found;
}

} // namespace rulec
