// The bodies of `op` items.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Adds the body of an item to the program, once for each op that it names. `declared` is the schema that the
/// item has given an op which the dialect lacks; else null.
void checkBody(Checker& checker, const ast::File& file, const ast::OpDeclaration& item, OpSchema* declared);

} // namespace rulec::check
