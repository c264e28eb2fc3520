#include "runtime/ir/functions.h"

#include <llvm/ADT/SetVector.h>

namespace rulec {

Graph* calleeOf(const Node& node) {
  const llvm::ArrayRef<Graph*> functions = node.graph()->model().graphs().drop_front();
  if (!node.isOp() || node.schema || functions.empty())
    return nullptr;
  const llvm::StringRef name = node.op().str();
  const auto* found = llvm::find_if(functions, [&](const Graph* body) { return body->name == name; });
  return found == functions.end() ? nullptr : *found;
}

std::vector<Graph*> functionsCalledBy(const Graph& graph) {
  llvm::SetVector<Graph*, std::vector<Graph*>> called;
  if (graph.model().graphs().size() == 1)
    return {};
  const auto addCallee = [&](const Node& node) {
    if (Graph* callee = calleeOf(node))
      called.insert(callee);
  };
  walk(graph, addCallee);
  for (size_t i = 0; i < called.size(); ++i) // NOLINT(modernize-loop-convert): the list grows meanwhile.
    walk(*called[i], addCallee);
  return called.takeVector();
}

void clearGraph(Graph& graph) {
  graph.setOutputs({});
  while (Node* last = graph.outputs().previous())
    graph.erase(*last);
}

} // namespace rulec
