#pragma once

#include "runtime/engine/analyses/graph_change.h"
#include "runtime/engine/analyses/signs.h"
#include "runtime/ir/influence.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Knows the floats in which one bit can make a whole step of difference: those that reach an op that jumps,
/// such as Floor, through ops that work on single elements, move them or sum them up.
///
/// Marks spread backwards from those ops, also through subgraphs and calls, and each value is raised at most
/// once for each concern. Rewrites only add marks, so an answer of yes may be out of date until `forget`.
class JumpTable {
public:
  bool reachesJump(const Value& value);
  /// Whether the jump is one between -0 and 0, as in a division.
  bool zeroSignCounts(const Value& value) { return has(value, concern::zeroSign); }

  void noteRewrite(const RewriteSummary& rewrite);
  /// Whether any answer since the last call was yes.
  bool takeRefusal() { return std::exchange(hasRefused_, false); }
  void forget() { *this = {}; }

private:
  bool has(const Value& value, Concerns any);
  void add(Node& node);
  void raise(const Value* value, Concerns concerns);
  bool cannotCancel(const Use& operand, Influence influence);
  void raiseOperands(const Node& node, Concerns ofResults);
  void raiseAllThatEnters(const Node& owner, Concerns concerns);
  void raiseSources(const Value& value, Concerns concerns);
  void spread();

  bool isBuilt_ = false;
  bool hasRefused_ = false;
  llvm::DenseMap<const Value*, Concerns> concerns_;
  /// Of nodes that have subgraphs. Any value that enters one may come out anywhere.
  llvm::DenseMap<const Node*, Concerns> ownerConcerns_;
  llvm::DenseMap<const Graph*, std::vector<const Node*>> calls_;
  std::vector<const Value*> raised_;
  SignTable signs_;
};

} // namespace rulec
