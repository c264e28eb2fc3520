#pragma once

#include "runtime/engine/driver/rule_selection.h"

namespace rulec {

/// Counts the rewrites of a pass, and stops one whose rules undo each other, or grow the graph without end.
class Budget {
public:
  /// In proportion to the model as it is now.
  Budget(const Model& model, const ActivePass& pass);

  void chargeRewrite(unsigned rank) {
    Tally& tally = tallies_[rank];
    tally.latest = ++rewrites_;
    if (tally.count++ == 0)
      firedRanks_.push_back(rank);
  }
  void chargeNode(const Node& added) { builtSize_ += added.operands().size() + added.results().size(); }
  bool isSpent() const { return rewrites_ > maxRewrites_ || builtSize_ > maxBuiltSize_; }
  size_t rewrites() const { return rewrites_; }

  void reportTo(Observer& observer) const;
  /// Names the rules that were still firing towards the end.
  llvm::Error explain() const;

private:
  struct Tally {
    size_t count = 0;
    /// The number of the rule's latest rewrite.
    size_t latest = 0;
  };

  const ActivePass& pass_;
  size_t rewrites_ = 0;
  size_t maxRewrites_;
  /// Counted in operands and results, since one rewrite may build any number of them.
  size_t builtSize_ = 0;
  size_t maxBuiltSize_;
  /// By rank.
  std::vector<Tally> tallies_;
  /// In the order of their first rewrites.
  std::vector<unsigned> firedRanks_;
};

} // namespace rulec
