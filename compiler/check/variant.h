// A pattern as a graph.
#pragma once

#include "compiler/check/program.h"

namespace rulec::check {

/// Resolves the aliases in slots, orders the ops and finds the roots. False, and reported, if the pattern
/// defines a value twice, is cyclic or is not connected.
bool finishVariant(Variant& variant, const Program& program, Diagnostics& diagnostics);

/// By op: bit `d` is set if it stands `d` readers above a root, as in `Trigger::depths`.
std::vector<uint64_t> depthsOf(const Variant& variant, uint64_t rootDepths = 1);

/// Likewise for all the ops that have `operand` in a slot, counted from the subject of an element's pattern.
uint64_t distancesFrom(LocalId operand, const Variant& variant);

/// Adds where each op of the variant stands relative to the roots.
void addTriggers(const Variant& variant, std::vector<Trigger>& triggers, uint64_t rootDepths = 1);

} // namespace rulec::check
