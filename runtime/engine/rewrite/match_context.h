#pragma once

#include "runtime/engine/rewrite/node_builder.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

class DuplicateTable;
class Host;
class JumpTable;
class MatchMemo;
class OffsetTable;
class Rewrite;
class RewriteListener;
class SizeTable;

/// All that a rule can reach while it is tried at one node: scratch memory, analyses, and the rewrite that
/// it is putting together. Nothing changes in the graph until `commit`.
class MatchContext {
public:
  explicit MatchContext(RewriteListener& listener);
  MatchContext(const MatchContext&) = delete;
  MatchContext& operator=(const MatchContext&) = delete;
  ~MatchContext();

  /// For the driver: drops all that the last attempt left, and starts one in `graph`.
  void beginAttempt(Graph& graph);

  /// The graph of the node being tried.
  Graph& graph() const { return *graph_; }
  Model& model() const { return graph_->model(); }
  DimTable& dims() const { return model().dims(); }

  /// Scratch memory, which lasts until the driver moves to another rule or node.
  Arena& scratch() { return scratch_; }
  const Tensor* keep(Tensor tensor);
  /// Stands for an operand that is left out, in a list of operands. It has no type and no readers.
  Value* gap() const { return model().gap(); }

  /// Counts work towards `Limits::choices`. False once the attempt has passed that limit, or is cancelled.
  bool spend(size_t steps) {
    steps_ += steps;
    return spent() <= allowance_ || extendAllowance();
  }
  /// Whether `size` is within a limit. If not, the attempt commits nothing, whatever the rule makes of it.
  bool admits(Limit limit, size_t size) {
    if (size > model().limits.*limit && exceeded != &Limits::choices)
      exceeded = limit;
    return size <= model().limits.*limit;
  }
  /// How large the next tensor may be. Those of one attempt may together take four times `Limits::tensor`.
  size_t roomForTensor() const;
  /// The limit that this attempt has passed, if any.
  Limit exceeded = nullptr;

  /// A constant that joins the graph if a committed rewrite reads it. It keeps the tensor's dtype.
  Value* stageConstant(Tensor tensor);
  /// An empty subgraph for a staged node. Its nodes are live, and are erased if it ends up without an owner.
  Graph& stageSubgraph();
  /// A builder in scratch memory.
  NodeBuilder* startNode(Name op);
  /// Likewise for a node; null if it cannot be built, and the observer hears of it if the rule is at fault.
  Node* stageNode(NodeBuilder& builder, size_t resultCount);

  /// Checks the rewrite that makes the readers of each `olds[i]`, a result of a matched node, read
  /// `substitutes[i]` instead, and applies it if it is sound and changes something.
  bool commit(llvm::ArrayRef<Node*> matched, llvm::ArrayRef<Value*> olds, llvm::ArrayRef<Value*> substitutes);

  /// Likewise for the rewrite in which the graph input `input` stands for `result`, whose op is its only
  /// reader.
  bool commitInput(llvm::ArrayRef<Node*> matched, Value& input, Value& result);
  /// Likewise for the one in which the graph returns `substitute` instead of `old`, whose other readers stay.
  bool commitOutput(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute);

  /// Another live node of the same graph that is sure to compute the same results, or a constant node with
  /// an equal tensor. Only nodes that were asked about earlier are found, which is enough to find one of
  /// every pair.
  Node* duplicateOf(Node& node);
  /// See `InliningGrowth`. Nothing if inlining the function, and then all that it calls, has no end.
  std::optional<int64_t> inliningGrowth(const Graph& function);
  SizeTable& sizes() { return *sizes_; }
  JumpTable& jumps() { return *jumps_; }
  OffsetTable& offsets() { return *offsets_; }
  /// Whoever changes the model between two attempts has to tell it.
  MatchMemo& memo() { return *memo_; }

  /// The size of the model's constants when the run began, and how much the rewrites have added to it.
  int64_t originalBytes();
  int64_t addedBytes() const { return addedBytes_; }
  /// For a rewrite: a node has joined (+1) or left (-1) the graph.
  void countBytes(const Node& node, int sign);

  /// Null if the program supplies no functions.
  Host* host = nullptr;
  /// Asked now and then in a long attempt, which ends as if it had passed `Limits::choices`.
  llvm::function_ref<bool()> isCancelled;

private:
  size_t spent() const { return steps_ + (scratch_.getBytesAllocated() / sizeof(Word)); }
  bool extendAllowance();
  void endAttempt();
  bool applyIfAllowed(Rewrite& rewrite);

  RewriteListener& listener_;
  Graph* graph_ = nullptr;
  Arena scratch_;
  size_t steps_ = 0;
  /// Work is granted in portions, so that one comparison serves both the limit and cancellation.
  size_t allowance_ = 0;
  size_t keptBytes_ = 0;
  /// What lies in `scratch_` and needs its destructor run.
  std::vector<Tensor*> keptTensors_;
  std::vector<NodeBuilder*> builders_;
  std::vector<Node*> stagedConstants_;
  /// Staged by earlier attempts in vain. Reusing them keeps failed matches from growing the model.
  std::vector<Node*> spareConstants_;
  std::vector<Graph*> stagedSubgraphs_;
  std::unique_ptr<DuplicateTable> duplicates_;
  /// Of the model as it was when first asked, so that all calls of a function get one answer.
  std::optional<llvm::DenseMap<const Graph*, int64_t>> inliningGrowth_;
  std::unique_ptr<MatchMemo> memo_;
  std::optional<int64_t> originalBytes_;
  int64_t addedBytes_ = 0;
  std::unique_ptr<SizeTable> sizes_;
  std::unique_ptr<JumpTable> jumps_;
  std::unique_ptr<OffsetTable> offsets_;
};

} // namespace rulec
