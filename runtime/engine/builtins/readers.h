// The steps of `*ys = *Op(x) reading x`. The values that it lists are its members, and the one from which a
// match sets out is its lead.
//
// Each of n members is a root, and all find the same match. So that this takes n steps and not n^2, a lead
// first looks for another member that stands in for it.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// False unless this attempt follows a lull, or its rule has a priority above 0; it is then made after the
/// next. Other rules may add readers one by one, and each would be rewritten again with all those before it.
bool mayListReaders(MatchContext& cx);

/// The first result of each op of this graph that lies `d + 1` ops behind `value`, for a bit `d` of
/// `distances`. They come in the order of the graph.
List<Value*> valuesBehind(MatchContext& cx, Value* value, int64_t distances);

/// The leads from which this rule has listed the readers of `value` before it first did so from `lead`.
List<Value*> earlierLeads(MatchContext& cx, Value* value, Value* lead);
void noteLead(MatchContext& cx, Value* value, Value* lead);

/// No news tells a lead that another reader has come to be a member or ceased to be one, or has left a match
/// to it. So this has the attempt made again after the next lull, if anything has changed by then.
void watchReaders(MatchContext& cx);

inline bool isLeadOf(Value* lead, List<Value*> members) { return llvm::is_contained(members, lead); }

} // namespace rulec::builtins
