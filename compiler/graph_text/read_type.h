#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/type.h"

namespace rulec::graph_text {

/// Whether `expr` is a bare `_`. In backquotes, that is a name like any other.
bool isBlank(const ast::Expr& expr);

/// Nothing once a mistake has been reported.
std::optional<Type> readType(const ast::ValueType& type, DimTable& dims, Diagnostics& diagnostics);

/// The first of the sizes that a file gives one name is printed without its `#1`. From now on, `n` is read as
/// that size if the type of `input` has one such as `n#2`.
void noteNamesakes(const ast::Expr& input, DimTable& dims);

} // namespace rulec::graph_text
