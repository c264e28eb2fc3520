#pragma once

#include "runtime/engine/rewrite/node_builder.h"
#include "runtime/engine/rewrite/option_values.h"
#include "runtime/engine/rewrite/property_edits.h"
#include "runtime/engine/rewrite/staged_subgraphs.h"
#include "runtime/support/limits.h"

namespace rulec {

class Analyses;
struct GraphChange;
class Host;
class LocalRewrite;
class MatchMemo;
class Rewrite;
class RewriteListener;

/// All that a rule can reach while it is tried at one node: scratch memory, analyses, and the rewrite that
/// it is putting together. Nothing changes in the graph until `commit`.
class MatchContext {
public:
  explicit MatchContext(RewriteListener& listener);
  MatchContext(const MatchContext&) = delete;
  MatchContext& operator=(const MatchContext&) = delete;
  ~MatchContext();

  /// For the driver: drops all that the last attempt left, and starts one in `graph`.
  void beginAttempt(Graph& graph) {
    endAttempt();
    graph_ = &graph;
    model_ = &graph.model();
    steps_ = 0;
    allowance_ = std::min(model_->limits.choices, stepsPerAllowance);
    exceeded = nullptr;
  }
  void endAttempt() {
    buildersInUse_ = 0;
    if (hasStaged_)
      dropStaged();
    if (scratch_.getBytesAllocated() > 0)
      dropScratch();
  }

  /// The graph of the node being tried.
  Graph& graph() const { return *graph_; }
  Model& model() const { return *model_; }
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
  /// Likewise for a constant of a subgraph, but only once however often that is inlined.
  Value* stageCopyOf(const Value& constant);
  StagedSubgraphs& stagedSubgraphs() {
    hasStaged_ = true;
    return stagedSubgraphs_;
  }
  /// A builder that lasts as long as scratch memory does.
  NodeBuilder* startNode(Name op);
  /// Likewise for a node; null if it cannot be built, and the observer hears of it if the rule is at fault.
  Node* stageNode(NodeBuilder& builder, size_t resultCount);
  /// Likewise for `NodeBuilder::sketch`.
  const Node* sketchNode(NodeBuilder& builder);
  /// They are part of whichever rewrite is committed next.
  PropertyEdits& edits() {
    hasStaged_ = true;
    return edits_;
  }

  /// Checks the rewrite that makes the readers of each `olds[i]`, a result of a matched node, read
  /// `substitutes[i]` instead, and applies it if it is sound and changes something.
  bool commit(llvm::ArrayRef<Node*> matched, llvm::ArrayRef<Value*> olds, llvm::ArrayRef<Value*> substitutes);

  /// Likewise for one value.
  bool commit(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute);

  /// Likewise for the rewrite in which the graph input `input` stands for `result`, whose op is its only
  /// reader.
  bool commitInput(llvm::ArrayRef<Node*> matched, Value& input, Value& result);
  /// Likewise for the one in which the graph returns `substitute` instead of `old`, whose other readers stay.
  bool commitOutput(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute);

  Analyses& analyses() { return *analyses_; }
  MatchMemo& memo() { return *memo_; }
  /// Brings both up to date. Whoever changes the model other than by a commit has to call it.
  void noteChange(const GraphChange& change);

  /// While set, a commit that would succeed says so, and does nothing.
  bool isRehearsal = false;
  OptionValues options;
  /// Null if the program supplies no functions.
  Host* host = nullptr;
  /// Stages a copy of a graph of the model that is being translated; null at any other time.
  llvm::function_ref<std::optional<List<Value*>>(int64_t index, List<Value*> operands)> runGraph;
  /// Asked now and then in a long attempt, which ends as if it had passed `Limits::choices`.
  llvm::function_ref<bool()> isCancelled;

private:
  /// About a millisecond of work.
  static constexpr size_t stepsPerAllowance = size_t{1} << 16;

  void dropScratch();
  void dropStaged();
  void addBuilder();
  size_t spent() const { return steps_ + (scratch_.getBytesAllocated() / sizeof(Word)); }
  bool extendAllowance();
  bool commitIf(llvm::ArrayRef<Node*> matched, llvm::function_ref<bool(Rewrite&)> plan);
  Node* noteStaged(Node* node, const NodeBuilder& builder, const NodeBuilder::Failure& failure);
  template <typename AnyRewrite> bool applyIfAllowed(AnyRewrite& rewrite);

  RewriteListener& listener_;
  Graph* graph_ = nullptr;
  Model* model_ = nullptr;
  Arena scratch_;
  size_t steps_ = 0;
  /// Work is granted in portions, so that one comparison serves both the limit and cancellation.
  size_t allowance_ = 0;
  /// Whether the attempt may have left tensors, constants, subgraphs or edits. Most leave none.
  bool hasStaged_ = false;
  size_t keptBytes_ = 0;
  /// They lie in `scratch_`, and need their destructors run.
  std::vector<Tensor*> keptTensors_;
  /// Each attempt uses them anew.
  std::vector<std::unique_ptr<NodeBuilder>> builders_;
  size_t buildersInUse_ = 0;
  std::vector<Node*> stagedConstants_;
  llvm::DenseMap<const Value*, Value*> stagedCopies_;
  /// Staged by earlier attempts in vain. Reusing them keeps failed matches from growing the model.
  std::vector<Node*> spareConstants_;
  StagedSubgraphs stagedSubgraphs_;
  PropertyEdits edits_;
  std::unique_ptr<Analyses> analyses_;
  std::unique_ptr<MatchMemo> memo_;
  std::unique_ptr<LocalRewrite> localRewrite_;
};

} // namespace rulec
