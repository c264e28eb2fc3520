// What follows the arrow of an `op` item.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Adds the results to `schema`, which has its parameters. Returns, by result, the body of its `TypeFunction`
/// if the schema alone cannot state its type.
std::vector<std::optional<Function>> checkResults(Checker& checker, const ast::File& file,
                                                  const ast::OpDeclaration& syntax, OpSchema& schema);

} // namespace rulec::check
