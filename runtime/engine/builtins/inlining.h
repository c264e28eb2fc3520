// `inline`: copies of the nodes of a subgraph or a function, staged in the graph being rewritten.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// The outputs of a subgraph of a node in this graph, if its inputs were `operands`.
std::optional<List<Value*>> inlineSubgraph(MatchContext& cx, Graph* subgraph, List<Value*> operands);

/// What the results of a call are in terms of its function's body. Declines in a function, for a function
/// that calls itself, and where an op of the body would mean something else under this graph's opsets.
std::optional<List<Value*>> inlineCall(MatchContext& cx, List<Value*> results);

/// The `InliningGrowth` of the function whose call has these results.
std::optional<int64_t> inliningGrowth(MatchContext& cx, List<Value*> results);

} // namespace rulec::builtins
