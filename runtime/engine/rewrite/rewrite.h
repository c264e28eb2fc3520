// One rewrite, from what a rule asks for to the changed graph. Private to this folder.
//
// A rule has staged some nodes, which read live values but are on no list of uses, and names a substitute for
// each old value. It may also, or only, edit the properties of live values. The plan then settles, each step
// from those before it:
//
//  1. whether each substitute may stand for its old value, by type and properties (rewrite.cpp);
//  2. what the graph returns, and who takes over which name (rewrite_names.cpp), which may stage a copy;
//  3. where the new nodes go, and whether that closes a cycle (rewrite_order.cpp);
//  4. what is left unread (rewrite_dead_nodes.cpp), which may include staged nodes;
//  5. whether anything changes at all (rewrite_progress.cpp), and whether the dialect agrees.
//
// Any step may refuse, and most attempts that get here in vain are refused late. Since the plan only looks at
// the graph, through `valueAfter`, there is nothing to roll back, and a refusal leaves no trace.
#pragma once

#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/rewrite_listener.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace rulec {

/// `plan` works out all that will happen without touching the graph or the staged nodes, which a rule may
/// offer again in another rewrite. `apply` then cannot fail.
///
/// Substitution is simultaneous: each use that is live now moves at most once, and staged nodes keep the
/// operands they were given, old values included.
class Rewrite {
public:
  Rewrite(MatchContext& context, RewriteListener& listener, llvm::ArrayRef<Node*> matched)
      : context_(context), graph_(context.graph()), listener_(listener), matched_(matched) {}

  /// Whether the rewrite is sound and changes something.
  bool plan(llvm::ArrayRef<Value*> olds, llvm::ArrayRef<Value*> substitutes);
  /// Likewise for the two rewrites that change the interface of a main graph.
  bool planInput(Value& input, Value& result);
  bool planOutput(Value& old, Value& substitute);
  RewriteSummary summary() const { return {matched_, built_, replacements_, context_.edits().changes()}; }
  void apply();

private:
  /// What becomes of an old value.
  struct Fate {
    Value* substitute = nullptr;
    /// What the graphs that return the old value return from now on: the substitute, a bridge to it, or
    /// still the old value.
    Value* returned = nullptr;
    /// The value that takes over the name, if any.
    Value* heir = nullptr;
  };

  static bool isStaged(const Value& value) { return !value.producer()->isLive(); }
  /// What the slot will hold once the rewrite is applied.
  Value* valueAfter(const Use& use) const;
  /// False if nothing reads `old` but outputs that go on returning it.
  bool movesReaders(const Value& old) const;

  // rewrite.cpp
  bool addReplacement(Value& old, Value& substitute);
  bool finishPlan();
  bool suitsDialect() const;
  static void appendWithNested(llvm::SmallVectorImpl<Node*>& nodes, Node& node);

  // rewrite_names.cpp
  bool chooseHeirs();
  Value* stageBridge(Value& substitute);
  bool planProperties();
  void inheritValues(llvm::SmallVectorImpl<Value*>& refined);
  void inheritNodes();

  // rewrite_order.cpp
  bool schedule();
  void placeNodes(llvm::SmallVectorImpl<Node*>& moved);

  // rewrite_dead_nodes.cpp
  bool adoptSubgraphs();
  void findDeadNodes();
  bool isUnreadAfter(const Value& value) const;
  bool mayErase(const Node& node) const;
  void eraseDeadNodes(llvm::SmallVectorImpl<Node*>& removed);

  // rewrite_progress.cpp
  bool makesProgress() const;

  MatchContext& context_;
  Graph& graph_;
  RewriteListener& listener_;
  llvm::ArrayRef<Node*> matched_;

  llvm::SmallVector<Replacement, 4> replacements_;
  llvm::SmallDenseMap<const Value*, Fate, 4> fates_;

  /// The only substitute is an input that takes on the type and properties of what it replaces.
  bool retypesInput_ = false;

  /// The earliest producer of an old value, and the nodes, staged or live, that go where it stands.
  Node* anchor_ = nullptr;
  llvm::SmallVector<Node*, 8> schedule_;
  /// The staged nodes that join the graph.
  llvm::SmallVector<Node*, 8> built_;

  /// What the values of those nodes will have.
  llvm::SmallVector<std::pair<Value*, List<const Attribute*>>, 4> properties_;

  /// The staged node that each forwarded subgraph moves to.
  llvm::SmallDenseMap<const Graph*, const Node*, 2> adopters_;
  /// By how much the number of uses of a value changes.
  llvm::SmallMapVector<Value*, int64_t, 16> useCountChanges_;
  /// Staged or live, each before the nodes that it reads.
  llvm::SmallSetVector<Node*, 8> dead_;
};

} // namespace rulec
