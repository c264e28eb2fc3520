// Whether the runs so far could have shown a mistake in each changed node of a model.
#pragma once

#include "runtime/job/validate/dependence.h"
#include "runtime/job/validate/runner.h"

#include <llvm/ADT/MapVector.h>

namespace rulec::validate {

/// A node is tested once it has run on data that is not empty, and nodes that ran have carried its result to
/// an output that shows something. A Where carries only a side that it selects. No test is asked of a node
/// that no output needs, nor of a branch that no input can reach.
class Coverage {
public:
  /// `copy` is for this object alone, which adds probes to it. `changed` are nodes of it.
  Coverage(Runner copy, llvm::ArrayRef<Node*> changed, const FreeInputs& inputs, bool trustsShapes);

  const Model& model() const { return copy_.model(); }
  const Dependence& dependence() const { return dependence_; }

  /// Takes account of a feed on which the model runs. `blankOutputs` names those that were empty or all NaN.
  /// True if a graph ran, or a node was tested, for the first time.
  bool add(const execute::Feed& feed, llvm::ArrayRef<std::string> blankOutputs);

  bool isComplete() const { return untested_.empty(); }
  bool isUntested(const Node& node) const { return untested_.contains(&node); }
  /// Which node is not tested, as a clause. Empty if all are.
  std::string gap() const;

private:
  using NodeSet = llvm::DenseSet<const Node*>;

  void addProbes();
  size_t addProbe(Graph& graph, llvm::ArrayRef<Value*> values);
  void watchSides(Node& where);
  bool wasPassedOver(const Use& use) const;
  bool ran(const Graph& graph) const;
  bool isRuledOut(const Graph& graph) const;
  void dropUnreachable();
  /// The nodes that the accepted outputs of the main graph depend on, through the accepted uses and within
  /// the accepted graphs.
  NodeSet neededBy(llvm::function_ref<bool(const Value&)> acceptsOutput,
                   llvm::function_ref<bool(const Use&)> acceptsUse,
                   llvm::function_ref<bool(const Graph&)> acceptsGraph) const;

  Runner copy_;
  Dependence dependence_;
  /// With the probe on its data, unless that cannot be empty.
  llvm::MapVector<const Node*, std::optional<size_t>> untested_;
  /// For each graph but the main one.
  llvm::DenseMap<const Graph*, size_t> graphProbes_;
  /// For operands of a Where. Each is hit if any element is taken from that side.
  llvm::DenseMap<const Use*, size_t> sideProbes_;
  size_t probeCount_ = 0;
  /// Why the copy does not load with its probes.
  std::string obstacle_;
  /// In any run.
  llvm::DenseSet<const Graph*> entered_;
};

} // namespace rulec::validate
