// The nodes at which a rule may newly match.
//
// A change can complete only a pattern that the changed node is part of. The rules' triggers say how many
// readers above a root each op can stand, so a change travels down from reader to reader as a mask of the
// depths that are still possible, and ends where no pattern has such an op at such a depth. Every root of a
// pattern starts a match, so no change has to travel up.
#pragma once

#include "runtime/engine/driver/rule_selection.h"

#include <llvm/ADT/MapVector.h>

namespace rulec {

class Worklist {
public:
  /// Starts with every node that can be a root, in the order of the graphs.
  Worklist(Model& model, llvm::ArrayRef<ActiveRule> rules);

  /// The next live node to try the rules at, with its types up to date; null when none is left.
  Node* next();

  void noteRewrite(const RewriteSummary& rewrite, const RewriteEffects& effects);
  /// Asks for another try at `root`, although nothing near it changed.
  void retry(Node& root) { enqueue(root, 1, false); }
  /// Infers all types anew, and then tries every root.
  void revisitAll();
  /// Grows whenever the model may have changed, by a rewrite or by inference.
  size_t revision() const { return revision_; }

private:
  /// For each op, the depths at which it occurs in some rules.
  class DepthTable {
  public:
    void add(llvm::ArrayRef<Trigger> triggers);
    uint64_t operator[](const Node& node) const {
      const uint32_t id = node.op().id();
      return (id < byOp_.size() ? byOp_[id] : 0) | (node.isOp() ? ofAnyOp_ : 0);
    }

  private:
    std::vector<uint64_t> byOp_;
    uint64_t ofAnyOp_ = 0;
  };

  /// A node is in the queue if and only if one of these is set.
  struct Pending {
    uint64_t depths = 0;
    bool needsInference = false;
  };

  /// What the readers of a value have to hear.
  struct News {
    uint64_t depths = 0;
    bool isRecounted = false;
  };

  void enqueue(Node& node, uint64_t depths, bool needsInference);
  void noteChanged(Node& node) { enqueue(node, depths_[node], false); }
  void noteOperandChanged(Node& reader, bool needsInference);
  void noteRefined(Value& value);
  void announce(Value& value, News news);
  void tellReaders(const Value& value, News news);
  bool refill();

  Model& model_;
  DepthTable depths_;
  /// Of the rules that count uses.
  DepthTable countingDepths_;
  bool countsUses_ = false;
  size_t revision_ = 0;

  /// First in, first out: `batch_` from `position_` on, then `queued_`.
  std::vector<Node*> batch_;
  size_t position_ = 0;
  std::vector<Node*> queued_;
  std::vector<Pending> pending_;
  /// News of values with many readers waits until the queue is empty, so that a run of rewrites around one
  /// such value visits its readers once.
  llvm::MapVector<Value*, News> postponed_;
};

} // namespace rulec
