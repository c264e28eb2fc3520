// `fn name(...) -> type = host`: functions that the program which runs the rules supplies.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Whether the body is the word `host`, and no parameter has that name.
bool isHostFunction(const ast::Function& syntax, const Scope& scope);

/// The body of a host function whose parameters have been checked.
Expr hostBody(Checker& checker, const ast::Function& syntax, const Function& function, const Type& result);

/// Adds the signature of each host function that may be called, directly or not, unless it is there.
void addHostFunctions(const Expr& expr, std::vector<Name>& signatures);

/// A call of the host's function `name`, whose signature follows from the types.
Expr callHost(ExprBuilder& build, llvm::StringRef name, std::vector<Expr> arguments, const Type& result,
              Span span);

} // namespace rulec::check
