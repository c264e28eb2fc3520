// Functions that a model defines for itself. A function's body is a top-level graph with the name of the op
// that calls it.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec {

/// What a `FormatRecord` also is, if its format has functions.
class FunctionBinder {
public:
  virtual ~FunctionBinder() = default;

  enum class Binding : uint8_t { Bound, LeftOut, Impossible };

  /// An attribute inside `body` may refer to an attribute of the call. This makes it what `call` gives.
  /// `schema` is of the op that has the attribute.
  virtual Binding bind(Attribute& attribute, const OpSchema* schema, const Node& call, const Graph& body) = 0;
};

/// Null unless the node calls a function.
Graph* calleeOf(const Node& node);

/// The functions that `graphs` call, directly or not.
std::vector<Graph*> functionsCalledBy(llvm::ArrayRef<Graph*> graphs);

/// The functions from which no chain of calls leads to a recursive one.
llvm::DenseSet<const Graph*> functionsWithoutRecursion(const Model& model);

/// A function that nothing calls any more has been cleared. Writers leave it out.
inline bool isDropped(const Graph& body) {
  return body.outputs().operands().empty() && body.inputs().empty();
}

/// Erases every node and output of a graph, so that it reads nothing any more.
void clearGraph(Graph& graph);

} // namespace rulec
