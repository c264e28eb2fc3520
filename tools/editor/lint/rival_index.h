// Narrows down which rules may subsume a rule, so that not every pair has to be compared.
//
// A pattern has traits: that an op stands at some depth, and that a condition holds of whatever values. One
// subsumes another only if the other has all its traits. The patterns lie in a trie of their sorted traits,
// where a search follows only the traits that the other has.
#pragma once

#include "tools/editor/lint/subsumption.h"

#include <map>
#include <optional>
#include <vector>

namespace rulec::lint {

class RivalIndex {
public:
  explicit RivalIndex(llvm::ArrayRef<GuardedRule> rules);

  /// Among the rules that win over rule number `rule` and may subsume it, the best one that `accepts` takes.
  std::optional<unsigned> findFirst(unsigned rule, llvm::function_ref<bool(unsigned)> accepts) const;

private:
  using Trait = uint64_t;
  struct TrieNode {
    /// Indices into `nodes_`.
    std::map<Trait, size_t> children;
    /// Those that have a variant whose traits end here, best first.
    std::vector<unsigned> rules;
  };

  void insert(unsigned rule, llvm::ArrayRef<Trait> traits);

  /// By rule: its place in the order in which rules are tried, and the traits of its first variant.
  std::vector<size_t> ranks_;
  std::vector<std::vector<Trait>> traits_;
  /// The first is the root.
  std::vector<TrieNode> nodes_;
};

} // namespace rulec::lint
