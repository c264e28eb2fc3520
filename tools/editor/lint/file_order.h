// Finds rules whose effect hangs on the names of their files.
#pragma once

#include "tools/test/examples.h"

namespace rulec::lint {

/// Warns of two rules in one pass that tie but for their files, if it finds a graph on which both fire at one
/// node and the whole run ends differently with the files in the other order. `nameOf` gives the place of
/// each rule's name.
void warnOfFileOrder(const CompiledRules& rules, const Examples& examples,
                     llvm::function_ref<Span(unsigned rule)> nameOf, Diagnostics& diagnostics);

} // namespace rulec::lint
