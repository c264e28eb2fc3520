#pragma once

#include "compiler/plan/plan.h"
#include "runtime/engine/interpreter/image.h"

namespace rulec::emit {

/// A rule set that interprets the plan. It refers to neither argument.
std::unique_ptr<RuleSet> emitBytecode(const check::Program& program, const plan::Plan& plan);

bytecode::Bodies assembleBodies(const check::Program& program, const plan::Plan& plan);

} // namespace rulec::emit
