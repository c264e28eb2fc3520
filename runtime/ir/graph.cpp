#include "runtime/ir/graph.h"

#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cassert>

namespace rulec {

void Use::set(Value* value) {
  if (!user_->isLive()) {
    value_ = value;
    return;
  }
  unlink();
  value_ = value;
  link();
}

void Value::moveUsesTo(Value& other) {
  assert(&other != this);
  while (firstUse_)
    firstUse_->set(&other);
}

void Use::link() {
  if (!value_)
    return;
  next_ = nullptr;
  if (Use* first = value_->firstUse_) {
    previous_ = first->previous_;
    previous_->next_ = this;
    first->previous_ = this;
  } else {
    previous_ = this;
    value_->firstUse_ = this;
  }
  ++value_->useCount_;
  value_->outputCount_ += user_->kind() == NodeKind::Outputs;
}

void Use::unlink() {
  if (!value_)
    return;
  Use*& first = value_->firstUse_;
  (next_ ? next_ : first)->previous_ = previous_;
  (this == first ? first : previous_->next_) = next_;
  next_ = previous_ = nullptr;
  --value_->useCount_;
  value_->outputCount_ -= user_->kind() == NodeKind::Outputs;
}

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
  assignOrder(node);
  node.isLive_ = true;
  for (Use& use : node.operands())
    use.link();
}

void Graph::link(Node& position, Node& node) {
  node.next_ = &position;
  node.previous_ = position.previous_;
  (node.previous_ ? node.previous_->next_ : first_) = &node;
  position.previous_ = &node;
  assignOrder(node);
}

void Graph::unlink(Node& node) {
  (node.previous_ ? node.previous_->next_ : first_) = node.next_;
  node.next_->previous_ = node.previous_;
}

void Graph::insertBefore(Node& position, Node& node) {
  assert(!node.isLive_ && node.graph_ == this && position.isLive_ && position.graph_ == this);
  link(position, node);
  node.isLive_ = true;
  for (Use& use : node.operands())
    use.link();
  node.forEachSubgraph([&](Graph& subgraph) { subgraph.owner_ = &node; });
  if (node.kind_ == NodeKind::Constant)
    Model::tensorOf(node).setLoose(false);
}

void Graph::moveBefore(Node& position, Node& node) {
  if (&position == &node || node.next_ == &position)
    return;
  unlink(node);
  link(position, node);
}

void Graph::erase(Node& node) {
  assert(node.isLive_ && node.graph_ == this && &node != outputs_);
  if (node.kind_ == NodeKind::Input)
    llvm::erase(inputs_, node.result());
  unlink(node);
  retire(node);
}

void Graph::retire(Node& node) {
  for (Use& use : node.operands())
    use.unlink();
  node.isLive_ = false;
  node.forEachSubgraph([&](Graph& subgraph) {
    if (subgraph.owner_ != &node)
      return;
    subgraph.owner_ = nullptr;
    for (Node* inner = subgraph.first_; inner; inner = inner->next_)
      retire(*inner);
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
