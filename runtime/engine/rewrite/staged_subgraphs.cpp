#include "runtime/engine/rewrite/staged_subgraphs.h"

#include "runtime/ir/functions.h"

namespace rulec {

Graph& StagedSubgraphs::create(Graph& parent) {
  all_.push_back(&parent.model().createSubgraph(parent));
  return *connected_.emplace_back(all_.back());
}

/// The search has a stack of its own, since a loop may have staged a chain of any length.
std::vector<Node*> StagedSubgraphs::connect(llvm::ArrayRef<Value*> values, uint32_t firstId) {
  struct Step {
    Node* node;
    bool isExit;
  };
  std::vector<Step> stack;
  const auto require = [&](const Value* value) {
    Node* node = value->producer();
    // A constant may have been made in the memory of an earlier one, whose id it keeps.
    if (!node->isLive() && (node->id() >= firstId || node->kind() == NodeKind::Constant))
      stack.push_back({node, false});
  };
  llvm::for_each(llvm::reverse(values), require);

  std::vector<Node*> needed;
  llvm::DenseSet<const Node*> seen;
  while (!stack.empty()) {
    const auto [node, isExit] = stack.back();
    stack.pop_back();
    if (isExit) {
      needed.push_back(node);
    } else if (seen.insert(node).second) {
      node->forEachSubgraph([&](Graph& subgraph) { connect(subgraph); });
      stack.push_back({node, true});
      const auto firstRead = std::ssize(stack);
      forEachRead(*node, [&](const Use& use) { require(use.value()); });
      std::reverse(stack.begin() + firstRead, stack.end());
    }
  }
  return needed;
}

void StagedSubgraphs::connect(Graph& subgraph) {
  const auto entry = disconnected_.find(&subgraph);
  if (entry == disconnected_.end())
    return;
  for (const auto& [use, value] : entry->second)
    use->set(value);
  disconnected_.erase(entry);
  connected_.push_back(&subgraph);
}

void StagedSubgraphs::disconnect() {
  for (const Graph* subgraph : connected_) {
    if (subgraph->owner())
      continue;
    Captures& captures = disconnected_[subgraph];
    forEachCapture(*subgraph, [&](Use& use) { captures.emplace_back(&use, use.value()); });
    for (Use* use : llvm::make_first_range(captures))
      use->set(nullptr);
  }
  connected_.clear();
}

void StagedSubgraphs::clear() {
  for (Graph* subgraph : all_) {
    // One that has had an owner has gone with it.
    if (subgraph->owner() || !subgraph->outputs().isLive())
      continue;
    std::vector<Node*> constants;
    walk(*subgraph, [&](Node& node) {
      if (node.kind() == NodeKind::Constant)
        constants.push_back(&node);
    });
    clearGraph(*subgraph);
    for (Node* constant : constants)
      subgraph->model().releaseConstant(*constant);
  }
  all_.clear();
  disconnected_.clear();
}

} // namespace rulec
