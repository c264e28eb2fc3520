#pragma once

#include "compiler/plan/plan.h"

namespace rulec::emit {

/// A rule set that interprets the plan. It refers to neither argument.
std::unique_ptr<RuleSet> emitBytecode(const check::Program& program, const plan::Plan& plan);

} // namespace rulec::emit
