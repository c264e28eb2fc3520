// `fn` and `op` items. Each function returns null if it has reported an error.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

const Function* checkFunction(Checker& checker, const ast::File& file, const ast::Function& syntax);
const OpSchema* checkOpDeclaration(Checker& checker, const ast::File& file, const ast::OpDeclaration& syntax);

/// Reports each name that is repeated.
void checkParameterNames(llvm::ArrayRef<ast::Parameter> parameters, Diagnostics& diagnostics);

/// Whether the expression, or a function that it invokes, reads a value's readers or the op that computes it.
bool seesProducers(const Expr& expr);
/// Likewise, whether it may ask if a value reaches a jump.
bool asksForJumps(const Expr& expr);

} // namespace rulec::check
