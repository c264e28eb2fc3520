#pragma once

#include "runtime/engine/driver/budget.h"
#include "runtime/engine/driver/worklist.h"
#include "runtime/engine/rewrite/match_context.h"

namespace rulec {

/// Takes the news of a `LocalRewrite` that neither an observer nor an analysis follows.
struct QuietNews {
  MatchContext& context;
  Worklist& worklist;
  Budget& budget;

  void added(Node& node) {
    if (node.literal())
      countConstant(node, &GraphChange::added);
    budget.chargeNode(node);
    worklist.noteBuilt(node);
  }
  void recounted(const Value& value) { worklist.noteChanged(*value.producer()); }
  /// It is the substitute, whose readers are yet to be rewired.
  void refined(const Value& /*value*/) { isRefined = true; }
  void rewired(const Use& use, bool isOtherType) {
    worklist.noteOperandChanged(*use.user(), isOtherType || isRefined);
  }
  void erasing(const Node& /*node*/) {}
  void removed(Node& node) {
    if (node.literal())
      countConstant(node, &GraphChange::removed);
    if (node.kind() == NodeKind::Constant)
      context.model().releaseConstant(node);
    worklist.noteRemoved(node);
  }

  bool isRefined = false;

private:
  [[gnu::noinline]] void countConstant(Node& node, llvm::ArrayRef<Node*> GraphChange::* list) {
    Node* const only = &node;
    GraphChange change;
    change.*list = only;
    context.noteChange(change);
  }
};

} // namespace rulec
