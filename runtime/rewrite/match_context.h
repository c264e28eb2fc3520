#pragma once

#include "runtime/rewrite/node_builder.h"

namespace rulec {

/// All that a rule can reach while it is tried at one node: scratch memory, analyses, and the rewrite that
/// it is putting together. Nothing changes in the graph until `commit`.
class MatchContext {
public:
  /// The graph of the node being tried.
  Graph& graph() const { return *graph_; }
  Model& model() const { return graph_->model(); }
  DimTable& dims() const { return model().dims(); }

  /// Scratch memory, which lasts until the driver moves to another rule or node.
  Arena& scratch() { return scratch_; }
  const Tensor* keep(Tensor tensor);
  /// Stands for an operand that is left out, in a list of operands. It has no type and no readers.
  Value* gap() const { return gap_; }

  /// A constant that joins the graph if a committed rewrite reads it. It keeps the tensor's dtype.
  Value* stageConstant(Tensor tensor);
  /// A builder in scratch memory.
  NodeBuilder* startNode(Name op);
  /// Likewise for a node; null if it cannot be built, and the observer hears of it if the rule is at fault.
  Node* stageNode(NodeBuilder& builder, size_t resultCount);

  /// Checks the rewrite that makes the readers of each `olds[i]`, a result of a matched node, read
  /// `substitutes[i]` instead, and applies it if it is sound and changes something.
  bool commit(llvm::ArrayRef<Node*> matched, llvm::ArrayRef<Value*> olds, llvm::ArrayRef<Value*> substitutes);

  /// Another live node of the same graph that is sure to compute the same results, or a constant node with
  /// an equal tensor. Only nodes that were asked about earlier are found, which is enough to find one of
  /// every pair.
  Node* duplicateOf(Node& node);

private:
  Graph* graph_ = nullptr;
  Arena scratch_;
  Value* gap_ = nullptr;
};

} // namespace rulec
