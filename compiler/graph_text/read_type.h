#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/type.h"

namespace rulec::graph_text {

/// Whether `expr` is a bare `_`. In backquotes, that is a name like any other.
bool isBlank(const ast::Expr& expr);

/// Nothing once a mistake has been reported.
std::optional<Type> readType(const ast::ValueType& type, DimTable& dims, Diagnostics& diagnostics);

} // namespace rulec::graph_text
