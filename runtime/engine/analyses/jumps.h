#pragma once

#include "runtime/engine/analyses/analysis.h"
#include "runtime/engine/analyses/side_tables.h"
#include "runtime/engine/analyses/signs.h"
#include "runtime/ir/influence.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Knows the floats in which one bit can make a whole step of difference: those that reach an op that jumps,
/// such as Floor, through ops that work on single elements, move them or sum them up.
///
/// Marks spread backwards from those ops, also through subgraphs and calls, and each value is raised at most
/// once for each concern. Taking a mark back could cost a walk of the whole graph for each rewrite. So the
/// answers are those of the graph when the rules last settled, plus the marks that rewrites have added since.
/// A yes may thus be out of date, and whoever gets one is deferred.
class Jumps final : public Analysis {
public:
  using Analysis::Analysis;

  bool reachesJump(const Value& value);
  /// Whether the jump is one between -0 and 0, as in a division.
  bool zeroSignCounts(const Value& value) { return has(value, concern::zeroSign); }

  bool beginPass(Questions questions) override { return mayBeAsked_ = includes(questions, Questions::Jumps); }
  void prepare(const Model& model) override;
  void update(const GraphChange& change) override;
  void settle() override;

private:
  void build(const Model& model);
  bool has(const Value& value, Concerns any);
  void add(Node& node);
  void raise(const Value* value, Concerns concerns);
  bool cannotCancel(const Use& operand, Influence influence);
  void raiseOperands(const Node& node, Concerns ofResults);
  void raiseAllThatEnters(const Node& owner, Concerns concerns);
  void raiseSources(const Value& value, Concerns concerns);
  void spread();

  /// False spares a pass in which no rule asks the work of `prepare`.
  bool mayBeAsked_ = true;
  bool isBuilt_ = false;
  ValueTable<uint8_t> concerns_;
  /// Of nodes that have subgraphs. Any value that enters one may come out anywhere.
  llvm::DenseMap<const Node*, Concerns> ownerConcerns_;
  llvm::DenseMap<const Graph*, std::vector<const Node*>> calls_;
  std::vector<const Value*> raised_;
  Signs signs_;
};

} // namespace rulec
