#include "runtime/ir/effects.h"

#include "runtime/ir/functions.h"

#include <llvm/ADT/SetVector.h>

namespace rulec {

bool reachesEffects(const Node& node) {
  llvm::SmallSetVector<const Graph*, 4> reached;
  const auto actsItself = [&](const Node& each) {
    each.forEachSubgraph([&](const Graph& subgraph) { reached.insert(&subgraph); });
    if (each.schema)
      return each.schema->hasSideEffects;
    const Graph* callee = calleeOf(each);
    if (callee)
      reached.insert(callee);
    // An op without a name stands for the `none` of a rule.
    return each.isOp() && each.op() && !callee;
  };
  if (actsItself(node))
    return true;
  for (size_t i = 0; i < reached.size(); ++i) // NOLINT(modernize-loop-convert): the list grows meanwhile.
    if (llvm::any_of(reached[i]->nodes(), actsItself))
      return true;
  return false;
}

} // namespace rulec
