// `fn` and `enum` items, and what all items with types or parameters share.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Null if it has reported an error.
const Function* checkFunction(Checker& checker, const ast::File& file, const ast::Function& syntax);
/// Fills in what follows from the body. A chain of calls that is too long is reported at `name`.
void summarize(Function& function, Checker& checker, Span name);

const Enumeration& checkEnumeration(const ast::EnumDeclaration& syntax, Diagnostics& diagnostics);

/// `Error`, and reported, if `file` knows no such type.
Type resolveType(const ast::TypeExpr& syntax, Checker& checker, const ast::File& file);
/// The word for a literal or a list of literals.
std::optional<Word> literalWord(const Expr& expr, Arena& arena);

/// Reports each name that is repeated.
void checkParameterNames(llvm::ArrayRef<ast::Parameter> parameters, Diagnostics& diagnostics);

/// Those of the functions that it invokes are included.
Questions questionsOf(const Expr& expr);

} // namespace rulec::check
