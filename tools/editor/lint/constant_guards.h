#pragma once

#include "compiler/compile.h"
#include "tools/editor/lint/subsumption.h"

namespace rulec::lint {

/// Warns of each `when`, or part of one that `and` joins, whose outcome does not depend on the model.
void warnOfConstantGuards(const GuardedRule& rule, const CompiledRules& rules, Diagnostics& diagnostics);

} // namespace rulec::lint
