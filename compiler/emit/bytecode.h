#pragma once

#include "compiler/plan/plan.h"
#include "runtime/engine/interpreter/module.h"

namespace rulec::emit {

/// The result refers to neither argument.
bytecode::Module assembleModule(const check::Program& program, const plan::Plan& plan);

bytecode::Bodies assembleBodies(const check::Program& program, const plan::Plan& plan);

} // namespace rulec::emit
