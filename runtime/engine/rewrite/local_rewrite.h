// The usual rewrite: one value gives way to another that is made of earlier values. It closes no cycle, moves
// no node and renames no output, so it needs none of the plan that `Rewrite` makes.
#pragma once

#include "runtime/engine/rewrite/commit_steps.h"
#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/rewrite_listener.h"
#include "runtime/ir/effects.h"

namespace rulec {

/// Does to the graph just what `Rewrite` would. It never refuses: whatever may be unsound or in vain is left
/// to `Rewrite`, which can say why. One object serves all rewrites of a context.
class LocalRewrite {
public:
  LocalRewrite(MatchContext& context, RewriteListener& listener) : context_(context), listener_(listener) {}

  /// Whether the rewrite is of this kind, and is sure to be sound and to change something.
  bool plan(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute);
  RewriteSummary summary() const { return {matched_, built_, replacement_, {}, /*isLocal=*/true}; }

  /// Tells the context and the listener of the whole change, once it is made.
  void apply();
  /// Tells only `news`, of each part as it is made, which spares the lists. The functions that it calls are
  /// named after the members of `GraphChange`, but for `erasing`, which precedes the removal of a node that
  /// is not nested in another. It leaves releasing constants to `news`.
  template <typename News> void apply(News& news);

private:
  class Collector;

  /// Beyond this many nodes, the search for them needs the stack and the table that `Rewrite` has.
  static constexpr size_t mostBuilt = 16;

  bool isAvailable(const Value& live) const;
  bool planBuilt(Value& staged, size_t depth);
  bool suitsDialect() const;
  const Node& originForRoot() const;
  /// True if the substitute learns more.
  bool inheritType() const;

  template <typename News> void placeBuilt(News& news);
  template <typename News> void eraseUnread(News& news);

  MatchContext& context_;
  RewriteListener& listener_;

  llvm::ArrayRef<Node*> matched_;
  Replacement replacement_{};
  /// The producer of the old value.
  Node* root_ = nullptr;
  bool hasSameType_ = false;
  /// In an order in which they can run.
  std::vector<Node*> built_;
  /// They have lost their last reader. One may be listed twice.
  std::vector<Node*> unread_;
};

template <typename News> void LocalRewrite::placeBuilt(News& news) {
  const auto [old, heir] = replacement_;
  heir->name = old->name;
  heir->record = old->record;
  const bool isRefined = !hasSameType_ && inheritType();
  if (Node& successor = *heir->producer(); !successor.origin)
    successor.name = root_->name;
  const Node* origin = root_->origin ? root_->origin : &originForRoot();
  for (Node* node : built_) {
    if (!node->origin)
      node->origin = origin;
    root_->graph()->insertBefore(*root_, *node);
    importDomainOf(*node);
    news.added(*node);
    for (const Use& use : node->operands())
      if (Value* operand = use.value())
        news.recounted(*operand);
  }
  if (isRefined)
    news.refined(*heir);
}

/// The root goes, side effects and all, and then each node whose last reader has gone.
template <typename News> void LocalRewrite::eraseUnread(News& news) {
  const auto noteLoss = [&](Value& value) {
    Node* producer = value.producer();
    if (value.useCount() == 0 && producer->kind() != NodeKind::Input && !mayHaveEffects(*producer) &&
        areAllResultsUnread(value, [](const Value& result) { return result.useCount() == 0; }))
      unread_.push_back(producer);
    else
      news.recounted(value);
  };
  const auto noteNested = [&](const Graph& subgraph) {
    forEachCapture(subgraph, [&](const Use& use) { noteLoss(*use.value()); });
    walk(subgraph, [&](Node& inner) { news.removed(inner); });
  };
  for (Node* node = root_;;) {
    if (node->isLive()) {
      news.erasing(*node);
      node->graph()->erase(*node);
      for (const Use& use : node->operands())
        if (Value* operand = use.value())
          noteLoss(*operand);
      news.removed(*node);
      node->forEachSubgraph(noteNested);
    }
    if (unread_.empty())
      return;
    node = unread_.back();
    unread_.pop_back();
  }
}

template <typename News> void LocalRewrite::apply(News& news) {
  const auto [old, substitute] = replacement_;
  if (built_.empty())
    news.recounted(*substitute);
  else
    placeBuilt(news);
  const bool isOtherType = canInferenceTellApart(*old, *substitute);
  for (Use& use : old->uses())
    news.rewired(use, isOtherType);
  old->moveUsesTo(*substitute);
  eraseUnread(news);
  context_.model().isModified = true;
}

} // namespace rulec
