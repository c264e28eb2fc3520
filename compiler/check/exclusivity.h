#pragma once

#include "compiler/check/expr_builder.h"

namespace rulec::check {

/// Makes each variant test that its inner results have no reader outside the match, so that a rewrite does
/// not leave their ops to be computed twice. Exempt are those that are `shared`, that the rule replaces, and
/// that stay anyway because a substitute may read them. `replacements` pairs results with substitutes.
void addExclusivityTests(Rule& rule, llvm::ArrayRef<std::pair<LocalId, LocalId>> replacements,
                         ExprBuilder& build);

} // namespace rulec::check
