#pragma once

#include "runtime/engine/analyses/value_groups.h"
#include "runtime/engine/analyses/watchers.h"

namespace rulec {

/// Finds nodes that are sure to compute the same results, and constants that hold the same tensor.
///
/// Nodes are grouped by a hash of what they compute. Most are never hashed: the only reader of a computed
/// value can have no duplicate.
class Duplicates final : public Analysis {
public:
  using Analysis::Analysis;

  /// The earliest equal node of the same graph, unless that is `node`. So readers only ever pass from a later
  /// node to an earlier one, and never back.
  Node* earlierThan(Node& node);

  void update(const GraphChange& change) override;

private:
  enum class Status : uint8_t {
    /// It is not in the graph, or is of a kind that has no duplicates.
    Untracked,
    /// It is to be filed before `update` ends.
    Unfiled,
    /// It was the only reader of an operand when it was filed, so it is in no group.
    Alone,
    Grouped,
  };
  struct NodeState {
    Status status = Status::Untracked;
    /// Of a constant; 0 until it is needed.
    uint64_t contentKey = 0;
    /// Of an op: the sum of the `termOf` its later operands, so that a wide node is not read anew for each
    /// operand that changes.
    uint64_t laterOperands = 0;
  };

  NodeState& stateOf(const Node& node);
  void track(Node& node);
  void unfile(Node& node);
  void file(Node& node);
  void fileAll();

  uint64_t keyOf(const Node& node);
  uint64_t termOf(size_t position, const Value* operand);
  uint64_t contentKey(const Value& constant);

  bool isBuilt_ = false;
  std::vector<NodeState> states_;
  std::vector<Node*> unfiled_;
  /// A node goes by its first result.
  ValueGroups groups_;
  /// Of the node that was asked about, and of the one that was the answer.
  Watchers watchers_;
  /// By `Tensor::hash`: the constants, all equal, that have it as their content key.
  llvm::DenseMap<uint64_t, llvm::SmallVector<const Value*, 1>> firstWithSample_;
  Arena scratch_;
};

} // namespace rulec
