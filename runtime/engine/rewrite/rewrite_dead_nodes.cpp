// What a rewrite leaves unread. It is worked out beforehand, by counting uses, since whether the rewrite is
// allowed and worth making depends on it.
#include "runtime/engine/rewrite/rewrite.h"

#include "runtime/engine/rewrite/commit_steps.h"
#include "runtime/ir/effects.h"

namespace rulec {

bool Rewrite::adoptSubgraphs() {
  bool isSound = true;
  for (const Node* node : schedule_)
    if (!node->isLive())
      node->forEachSubgraph([&](const Graph& subgraph) {
        isSound &= subgraph.parent() == &graph_ && adopters_.try_emplace(&subgraph, node).second;
      });
  return isSound;
}

bool Rewrite::isUnreadAfter(const Value& value) const {
  return static_cast<int64_t>(value.useCount()) + useCountChanges_.lookup(const_cast<Value*>(&value)) == 0;
}

bool Rewrite::mayErase(const Node& node) const {
  if (node.kind() == NodeKind::Input)
    return false;
  // By replacing all that a node gives, a rule answers for its side effects too.
  const auto isReplaced = [&](const Value& result) { return result.isOmitted || fates_.contains(&result); };
  return llvm::all_of(node.results(), isReplaced) || !mayHaveEffects(node);
}

/// First books the uses that move and those that staged nodes add. Then a node dies when the last of its
/// results drops to no use, and gives up its own, so the work is in proportion to what goes. A node that was
/// unread before is never suspected, and stays: dropping that is for a rule to decide.
void Rewrite::findDeadNodes() {
  llvm::SmallVector<const Value*, 16> suspects;
  const auto moveUses = [&](Value* from, Value* to, size_t count) {
    if (count == 0 || from == to)
      return;
    useCountChanges_[from] -= static_cast<int64_t>(count);
    useCountChanges_[to] += static_cast<int64_t>(count);
  };
  for (const auto& [old, substitute] : replacements_) {
    moveUses(old, substitute, old->useCount() - old->outputCount());
    moveUses(old, fates_.at(old).returned, old->outputCount());
    suspects.push_back(old);
  }
  for (const Node* node : schedule_) {
    if (node->isLive())
      continue;
    for (const Use& use : node->operands())
      if (use.value())
        ++useCountChanges_[use.value()];
    suspects.push_back(node->result());
  }

  const auto dropUse = [&](const Use& use) {
    if (Value* value = valueAfter(use)) {
      --useCountChanges_[value];
      suspects.push_back(value);
    }
  };
  const auto isUnread = [&](const Value& result) { return isUnreadAfter(result); };
  while (!suspects.empty()) {
    const Value& suspect = *suspects.pop_back_val();
    Node* node = suspect.producer();
    if (dead_.contains(node) || !areAllResultsUnread(suspect, isUnread) || !mayErase(*node))
      continue;
    dead_.insert(node);
    llvm::for_each(node->operands(), dropUse);
    // A subgraph that another node adopts goes on reading what it captures.
    node->forEachSubgraph([&](const Graph& subgraph) {
      if (adopters_.lookup_or(&subgraph, node) == node)
        forEachCapture(subgraph, dropUse);
    });
  }
}

void Rewrite::eraseDeadNodes(llvm::SmallVectorImpl<Node*>& removed) {
  for (Node* node : dead_) {
    if (!node->isLive())
      continue;
    listener_.erasing(*node);
    appendWithNested(removed, *node);
    node->graph()->erase(*node);
  }
}

} // namespace rulec
