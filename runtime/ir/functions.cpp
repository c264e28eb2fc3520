#include "runtime/ir/functions.h"

#include <llvm/ADT/SetVector.h>

namespace rulec {
namespace {

void forEachCall(const Graph& graph, llvm::function_ref<void(Graph&)> visit) {
  if (!graph.model().hasFunctions())
    return;
  walk(graph, [&](const Node& node) {
    if (Graph* callee = calleeOf(node))
      visit(*callee);
  });
}

} // namespace

Graph* calleeOf(const Node& node) {
  return node.isOp() && !node.schema ? node.graph()->model().function(node.op()) : nullptr;
}

std::vector<Graph*> functionsCalledBy(llvm::ArrayRef<Graph*> graphs) {
  llvm::SetVector<Graph*, std::vector<Graph*>> called;
  const auto add = [&](Graph& callee) { called.insert(&callee); };
  for (const Graph* graph : graphs)
    forEachCall(*graph, add);
  for (size_t i = 0; i < called.size(); ++i) // NOLINT(modernize-loop-convert): the list grows meanwhile.
    forEachCall(*called[i], add);
  return called.takeVector();
}

llvm::DenseSet<const Graph*> functionsWithoutRecursion(const Model& model) {
  llvm::DenseMap<const Graph*, size_t> openCalls;
  llvm::DenseMap<const Graph*, std::vector<const Graph*>> callers;
  std::vector<const Graph*> ready;
  for (const Graph* body : model.graphs().drop_front()) {
    forEachCall(*body, [&](const Graph& callee) {
      ++openCalls[body];
      callers[&callee].push_back(body);
    });
    if (!openCalls.contains(body))
      ready.push_back(body);
  }
  for (size_t i = 0; i < ready.size(); ++i) // NOLINT(modernize-loop-convert): the list grows meanwhile.
    for (const Graph* caller : callers[ready[i]])
      if (--openCalls[caller] == 0)
        ready.push_back(caller);
  return {ready.begin(), ready.end()};
}

void clearGraph(Graph& graph) {
  graph.setOutputs({});
  while (Node* last = graph.outputs().previous())
    graph.erase(*last);
}

} // namespace rulec
