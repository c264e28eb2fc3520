// The steps of `*ys = *Op(x) reading x`. The values that it lists are its members, and the one from which a
// match sets out is its lead.
//
// Each of n members is a root, and all find the same match. So that this takes n steps and not n^2, a lead
// first looks for another member that stands in for it.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// The first result of each op of this graph that lies `d + 1` ops behind `value`, for a bit `d` of
/// `distances`. They come in the order of the graph.
List<Value*> valuesBehind(MatchContext& cx, Value* value, int64_t distances);

/// The leads from which this rule has listed the readers of `value` before it first did so from `lead`.
List<Value*> earlierLeads(MatchContext& cx, Value* value, Value* lead);
void noteLead(MatchContext& cx, Value* value, Value* lead);
/// True if the two are one. Otherwise the match is left to `member`, and both are tried again later.
bool leaveTo(MatchContext& cx, Value* member, Value* lead);

/// Whether `lead` is a member. No news tells it that another has ceased to be one, so where there are others,
/// the attempt is made again once nothing else fires.
bool isLeadOf(MatchContext& cx, Value* lead, List<Value*> members);

/// False if an op of the lead's kind among `candidates` is no member, and other rules may yet make it one.
/// The attempt is then made again once nothing else fires. Otherwise readers that come to fit one by one
/// would be rewritten one by one, each time with all those before them.
bool hasWaitedForOthers(MatchContext& cx, Value* value, Value* lead, List<Value*> candidates,
                        List<Value*> members);

} // namespace rulec::builtins
