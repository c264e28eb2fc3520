// What builds the bodies of ops, and what only bodies can call.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// Declines unless `results` are all those of one op of an ONNX model.
std::optional<List<Value*>> expandOp(MatchContext& cx, List<Value*> results);
std::optional<Value*> expandValue(MatchContext& cx, Value* result);

std::optional<List<Value*>> runGraph(MatchContext& cx, int64_t index, List<Value*> operands);

} // namespace rulec::builtins
