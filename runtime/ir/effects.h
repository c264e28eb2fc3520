// What a node may do besides giving its results.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// Whether running the node may run an op that has side effects, or one of which nothing is known. That looks
/// into subgraphs and into the functions that are called.
bool mayHaveEffects(const Node& node);

} // namespace rulec
