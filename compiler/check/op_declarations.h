#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Adds an `op` item to the program. Null if it has reported an error.
const OpSchema* checkOpDeclaration(Checker& checker, const ast::File& file, const ast::OpDeclaration& syntax);

} // namespace rulec::check
