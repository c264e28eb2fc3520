// Syntax trees as S-expressions, short enough for a table of tests.
#pragma once

#include "compiler/syntax/ast.h"

namespace rulec::test {

std::string dump(const ast::Expr& expr);
/// Items come kind by kind, and a broken one has `!` before its name.
std::string dump(const ast::File& file);

} // namespace rulec::test
