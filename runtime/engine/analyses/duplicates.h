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
  /// The large constants, all equal, whose content key is the hash of a sample.
  struct Sample {
    /// Empty for good once the last of them has gone.
    Tensor first;
    size_t constants = 0;
  };

  void track(Node& node);
  void unfile(Node& node);
  void file(Node& node);
  void fileAll();
  void forget(const Node& node);

  uint64_t keyOf(const Node& node);
  uint64_t termOf(size_t position, const Value* operand);
  uint64_t contentKey(const Value& constant);

  bool isBuilt_ = false;
  NodeTable<Status> statuses_;
  /// Of large constants, once they were needed.
  llvm::DenseMap<const Value*, uint64_t> contentKeys_;
  /// Of wide ops: the sum of the `termOf` their later operands, so that such a node is not read anew for each
  /// operand that changes.
  llvm::DenseMap<const Node*, uint64_t> laterOperands_;
  std::vector<Node*> unfiled_;
  /// A node goes by its first result.
  ValueGroups groups_;
  /// Of the node that was asked about, and of the one that was the answer.
  Watchers watchers_;
  /// By `Tensor::hash`.
  llvm::DenseMap<uint64_t, Sample> samples_;
  Arena scratch_;
};

} // namespace rulec
