// The usual rewrite: one value gives way to another that is made of earlier values. It closes no cycle, moves
// no node and renames no output, so it needs none of the plan that `Rewrite` makes. Private to this folder.
#pragma once

#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/rewrite_listener.h"

namespace rulec {

/// Does to the graph, and tells the listener, just what `Rewrite` would. It never refuses: whatever may be
/// unsound or in vain is left to `Rewrite`, which can say why. One object serves all rewrites of a context.
class LocalRewrite {
public:
  LocalRewrite(MatchContext& context, RewriteListener& listener) : context_(context), listener_(listener) {}

  /// Whether the rewrite is of this kind, and is sure to be sound and to change something.
  bool plan(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute);
  RewriteSummary summary() const { return {matched_, built_, replacement_, {}, /*isLocal=*/true}; }
  void apply();

private:
  /// Beyond this many nodes, the search for them needs the stack and the table that `Rewrite` has.
  static constexpr size_t mostBuilt = 16;

  bool isAvailable(const Value& live) const;
  bool planBuilt(Value& staged, size_t depth);
  bool suitsDialect() const;
  /// True if the substitute learns more of its type.
  bool placeBuilt();
  void erase(Node& node);
  void noteNested(const Node& erased);

  MatchContext& context_;
  RewriteListener& listener_;

  llvm::ArrayRef<Node*> matched_;
  Replacement replacement_{};
  /// The producer of the old value.
  Node* root_ = nullptr;
  /// In an order in which they can run.
  std::vector<Node*> built_;

  std::vector<Rewiring> rewired_;
  std::vector<Node*> removed_;
  /// A value may be listed twice.
  std::vector<Value*> recounted_;
};

} // namespace rulec
