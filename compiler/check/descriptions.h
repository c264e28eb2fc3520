// `value like other`, `value with (p = v)` and the line `value.p = v`, which is the same as a `with`.
#pragma once

#include "compiler/check/expressions.h"

namespace rulec::check {

/// What stands before any `like` and `with`.
const ast::Expr& undescribed(const ast::Expr& syntax);

/// Marks a new local as `Built` if it may get a value that the rule builds.
void noteOrigin(LocalId local, const Expr& value, Program& program);

/// Whether the rule may set a property of a value that is in the graph. If so, this adds the step that keeps
/// one way to match from seeing the edits of another.
bool prepareEdits(Rule& rule, ExprBuilder& build);

} // namespace rulec::check
