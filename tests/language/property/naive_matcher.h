// What a pattern means, found by brute force. It shares the checker and the built-in functions with the two
// back ends, but nothing of the plan, and it never follows an edge of the graph.
#pragma once

#include "compiler/check/program.h"

namespace rulec::property {

/// Runs the body of `rule` for every way in which its pattern matches with `root` as one of its roots. The
/// observer must veto the rewrites that this proposes.
///
/// It does not cover a default that stands in for an operand, or a star that spans a named operand.
void proposeEveryRewrite(MatchContext& context, const check::Rule& rule, Node& root);

} // namespace rulec::property
