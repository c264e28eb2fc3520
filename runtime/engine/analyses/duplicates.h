#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Finds nodes that compute the same. No rewrite updates it: a node is filed when it is asked about, and an
/// entry that has gone stale is dropped when a search meets it.
class DuplicateTable {
public:
  /// The equal node that was filed first, unless that is `node`. So of two equal nodes only one finds the
  /// other, and readers cannot be passed back and forth.
  Node* find(Node& node, Arena& scratch);

private:
  /// Entries are numbered from 1, so that 0 is none.
  struct Entry {
    Node* node = nullptr;
    uint64_t key = 0;
    uint32_t next = 0;
  };
  struct Bucket {
    uint32_t first = 0;
    uint32_t last = 0;
  };
  struct NodeState {
    /// The only entry of the node that counts.
    uint32_t entry = 0;
    /// For a constant, once it is known.
    uint64_t contentKey = 0;
  };

  NodeState& stateOf(const Node& node);
  uint64_t keyOf(const Node& node, Arena& scratch);
  uint64_t operandKey(const Value& value);
  uint64_t contentKey(const Value& constant);
  void file(Node& node, uint64_t key, Bucket& bucket);

  std::vector<Entry> entries_{1};
  std::vector<NodeState> states_;
  llvm::DenseMap<uint64_t, Bucket> buckets_;
  /// By `Tensor::hash`: the constants, all equal, that have it as their content key.
  llvm::DenseMap<uint64_t, llvm::SmallVector<const Value*, 1>> firstWithSample_;
};

} // namespace rulec
