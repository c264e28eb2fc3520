// `fn` and `op` items. Each function returns null if it has reported an error.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

const Function* checkFunction(Checker& checker, const ast::File& file, const ast::Function& syntax);
const OpSchema* checkOpDeclaration(Checker& checker, const ast::File& file, const ast::OpDeclaration& syntax);

/// Reports each name that is repeated.
void checkParameterNames(llvm::ArrayRef<ast::Parameter> parameters, Diagnostics& diagnostics);

/// Those of the functions that it invokes are included.
Questions questionsOf(const Expr& expr);

} // namespace rulec::check
