// `value like other`, `value with (p = v)` and the line `value.p = v`, which is the same as a `with`.
#pragma once

#include "compiler/check/expressions.h"

namespace rulec::check {

/// What stands before any `like` and `with`.
const ast::Expr& undescribed(const ast::Expr& syntax);

Origin originOf(const Expr& value, const Program& program);

/// The part of `expr` that sets a property or a type, by itself or through an `fn`; else null.
const Expr* findDescription(const Expr& expr);
/// The part of `expr` that sets a property of a matched value; else null.
const Expr* findEdit(const Expr& expr);

/// Whether the rule may set a property of a value that is in the graph. If so, this adds the step that keeps
/// one way to match from seeing the edits of another.
bool prepareEdits(Rule& rule, ExprBuilder& build);

} // namespace rulec::check
