// Keeps a graph in an order in which it can run, and finds the rewrites after which there is none.
//
// Nothing before the earliest replaced node reads an old value, so it is enough to put there all that the
// substitutes need and that is not earlier already. Any new cycle passes through a substitute and lies
// within those nodes. Usually they are just the staged ones.
#include "runtime/engine/rewrite/rewrite.h"

namespace rulec {

bool Rewrite::schedule() {
  for (const auto& [old, _] : replacements_)
    if (!anchor_ || old->producer()->isBefore(*anchor_))
      anchor_ = old->producer();

  // A depth-first search through the operands as they will be. It has a stack of its own, since what moves
  // may be a chain of any length. A node is scheduled on the way out, after all that it reads, so one that
  // is met again before then reads itself.
  struct Step {
    Node* node;
    bool isExit;
  };
  llvm::SmallVector<Step, 16> stack;
  const auto require = [&](const Value* value) {
    Node* node = value->producer();
    if (!node->isLive() || (node->graph() == &graph_ && !node->isBefore(*anchor_)))
      stack.push_back({node, false});
  };
  for (const auto& [old, substitute] : llvm::reverse(replacements_)) {
    if (Value* returned = fates_.at(old).returned; returned != old && returned != substitute)
      require(returned);
    if (isStaged(*substitute) || movesReaders(*old))
      require(substitute);
  }

  llvm::SmallDenseMap<const Node*, bool, 16> isFinished;
  while (!stack.empty()) {
    const auto [node, isExit] = stack.pop_back_val();
    if (isExit) {
      isFinished[node] = true;
      schedule_.push_back(node);
      continue;
    }
    if (const auto [entry, isNew] = isFinished.try_emplace(node, false); !isNew) {
      if (entry->second)
        continue;
      listener_.rejected(RewriteListener::Fault::Cycle, "the replacement would close a cycle");
      return false;
    }
    stack.push_back({node, true});
    const size_t firstOperand = stack.size();
    forEachRead(*node, [&](const Use& use) { require(valueAfter(use)); });
    // So that operands are computed from left to right, as the rule wrote them.
    std::reverse(stack.begin() + firstOperand, stack.end());
  }

  // A side effect that moved up might overtake another.
  return llvm::none_of(schedule_, [&](const Node* node) {
    return node->isLive() && node != anchor_ && hasSideEffects(*node);
  });
}

/// The nodes that are not scheduled keep their order among themselves, which analyses rely on.
void Rewrite::placeNodes(llvm::SmallVectorImpl<Node*>& moved) {
  Node* position = anchor_;
  for (Node* node : schedule_) {
    if (node == position) {
      position = position->next();
    } else if (node->isLive()) {
      graph_.moveBefore(*position, *node);
      moved.push_back(node);
    } else if (!dead_.contains(node)) {
      graph_.insertBefore(*position, *node);
    }
  }
}

} // namespace rulec
