// What one attempt has worked out about a wide node or a value with many readers, kept for the next. Each of
// its n neighbours would otherwise pay n steps for the same answer.
#pragma once

#include "runtime/ir/graph.h"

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
    std::unique_ptr<Lists>& lists = lists_[&node];
    if (!lists)
      lists = std::make_unique<Lists>();
    return *lists;
  }
  /// For when an operand of the node has changed.
  void forgetListsOf(const Node& node) { lists_.erase(&node); }

  /// A probe asks whether any reader of a value in one graph matches an op of a pattern. Each rule numbers
  /// its own. The answer is empty until the question has been asked.
  std::optional<bool>& answerTo(int64_t probe, const Value& value, const Graph& graph) {
    return probes_[{rule, probe, &value, &graph}];
  }
  /// For when anything in the model has changed.
  void forgetProbes() { probes_.clear(); }

  /// The one being tried.
  const RuleInfo* rule = nullptr;

private:
  llvm::DenseMap<const Node*, std::unique_ptr<Lists>> lists_;
  llvm::DenseMap<std::tuple<const void*, int64_t, const Value*, const Graph*>, std::optional<bool>> probes_;
};

} // namespace rulec
