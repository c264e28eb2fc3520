// What one attempt has worked out about a wide node or a value with many readers, kept for the next. Each of
// its n neighbours would otherwise pay n steps for the same answer.
#pragma once

#include "runtime/engine/analyses/graph_change.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <optional>
#include <tuple>

namespace rulec {

struct RuleInfo;

class MatchMemo {
public:
  /// Lists that were read off one node.
  struct Lists {
    Arena arena;
    std::optional<List<Value*>> operands;
    std::optional<List<Value*>> results;
    llvm::SmallVector<std::pair<Name, Word>, 1> intArguments;
  };

  Lists& listsOf(const Node& node) {
    node.pin();
    std::unique_ptr<Lists>& lists = lists_[&node];
    if (!lists)
      lists = std::make_unique<Lists>();
    return *lists;
  }

  /// A probe asks whether any reader of a value in one graph matches an op of a pattern. Each rule numbers
  /// its own. The answer is empty until the question has been asked.
  std::optional<bool>& answerTo(int64_t probe, const Value& value, const Graph& graph) {
    return probes_[{rule, probe, &value, &graph}];
  }

  /// The readers of a value from which this rule has listed all the others, oldest first. They outlast
  /// changes, since each is matched again before it counts.
  std::vector<Value*>& leadsAt(const Value& value, const Graph& graph) {
    value.producer()->pin();
    return leads_[{rule, &value, &graph}];
  }

  bool needsNews() const { return !probes_.empty() || !lists_.empty(); }
  void update(const GraphChange& change) {
    if (needsNews())
      forget(change);
  }

  /// The one being tried.
  const RuleInfo* rule = nullptr;

private:
  [[gnu::noinline]] void forget(const GraphChange& change) {
    probes_.clear();
    for (const Rewiring& rewiring : change.rewired)
      lists_.erase(rewiring.use->user());
    // The default of an argument may follow from the type of an operand.
    for (const Value* value : change.refined)
      for (const Use& use : value->uses())
        lists_.erase(use.user());
  }

  llvm::DenseMap<const Node*, std::unique_ptr<Lists>> lists_;
  llvm::DenseMap<std::tuple<const void*, int64_t, const Value*, const Graph*>, std::optional<bool>> probes_;
  llvm::DenseMap<std::tuple<const void*, const Value*, const Graph*>, std::vector<Value*>> leads_;
};

} // namespace rulec
