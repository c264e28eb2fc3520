// What the inputs of a model can do to each of its values, and so what a test can be asked to vary.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

namespace rulec::validate {

/// The inputs that a caller may choose, by name, with the sizes that are fixed and `Sizes::open` for others.
using FreeInputs = llvm::StringMap<Tensor::Shape>;

class Dependence {
public:
  /// Each includes the one before.
  enum Level : uint8_t { Nothing, Sizes, Data };

  /// The model's types are left as they were.
  Dependence(Model& model, const FreeInputs& inputs, bool trustsShapes);

  Level of(const Value& value) const { return levels_.lookup(&value); }
  /// Whether it is a tensor of data that may be empty for some inputs, and that a probe can watch.
  bool needsWatching(const Value& value) const { return unsure_.contains(&value); }
  /// Whether it is a tensor of data that is not known to be empty.
  bool canHoldData(const Value& value) const { return carriers_.contains(&value); }
  /// Whether no input has a say in which of the node's subgraphs run.
  bool hasFixedCourse(const Node& owner) const;

private:
  void visitGraph(const Graph& graph);
  void visitOp(const Node& node);
  void visitCall(const Node& call, const Graph& body);
  Level levelOfResults(const Node& node) const;
  /// True if that is more than the value had.
  bool raise(const Value& value, Level level);

  llvm::DenseMap<const Value*, Level> levels_;
  llvm::DenseSet<const Value*> carriers_;
  llvm::DenseSet<const Value*> unsure_;
  llvm::DenseSet<const Graph*> calledBodies_;
};

/// Whether the op reads no more than the shape of its operand.
bool measures(const Node& node);

} // namespace rulec::validate
