// The steps that build `{ ... }` for an op that has a subgraph.
//
// The lines inside stage their nodes as all others do, so nothing has to be undone if one of them declines.
// In the end, the nodes that are younger than the start are copied into a new graph, and the rest is
// captured.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// A node whose results stand for the inputs, with the types that the op in `builder` gives them. With a
/// star, there are at least as many as that op has operands. Its origin is a sketch of that op.
std::optional<Node*> startSubgraph(MatchContext& cx, NodeBuilder* builder, int64_t inputCount, bool hasStar);

inline Dim unknownDim() { return {}; }

/// Declines for a number without a dtype among the outputs, and beyond the limit on nesting.
std::optional<Graph*> finishSubgraph(MatchContext& cx, Node* start, List<Value*> outputs);

/// What the subgraph begun at `start` returns for `value`, or null. A captured value goes through the
/// dialect's identity, if it has one.
Value* outputFor(MatchContext& cx, Value* value, const Node& start);

} // namespace rulec::builtins
