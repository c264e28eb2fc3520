// What a node may do besides giving its results.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// The search behind `mayHaveEffects`.
bool reachesEffects(const Node& node);

/// Whether running the node may run an op that has side effects, or one of which nothing is known. That looks
/// into subgraphs and into the functions that are called.
inline bool mayHaveEffects(const Node& node) {
  return node.schema && !node.hasSubgraphs() ? node.schema->hasSideEffects
                                             : node.isOp() && reachesEffects(node);
}

} // namespace rulec
