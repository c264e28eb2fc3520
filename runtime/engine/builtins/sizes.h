// What a rule can ask about values that are computed from sizes.
#pragma once

#include "runtime/engine/builtins/optionals.h"

namespace rulec::builtins {

/// What a small tensor of integers or bools holds. Any element may be unknown.
std::optional<List<Dim>> symbolicElements(MatchContext& cx, Value* value);

/// See `EqualElements`.
std::optional<Value*> sameElementsAs(MatchContext& cx, Value* value);

/// See `Holders`. These search all values, the inputs, and the operands of one op.
std::optional<Value*> holderOf(MatchContext& cx, List<Dim> sizes, Value* at);
Opt<Value*> inputWith(MatchContext& cx, List<Dim> sizes);
std::optional<Value*> operandWith(MatchContext& cx, List<Dim> sizes, Value* at, Name op);

} // namespace rulec::builtins
