// What a rule can ask about values that are computed from sizes.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// What a small tensor of integers or bools holds. Any element may be unknown.
std::optional<List<Dim>> symbolicElements(MatchContext& cx, Value* value);

/// See `SizeTable`.
std::optional<Value*> sameElementsAs(MatchContext& cx, Value* value);
std::optional<Value*> holderOf(MatchContext& cx, List<Dim> sizes, Value* at);

} // namespace rulec::builtins
