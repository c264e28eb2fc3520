// What `--check` and the editor report beyond the compiler's own diagnostics. None of it stops a rule from
// running, so `--apply` does not spend time on it.
#pragma once

#include "compiler/compile.h"

namespace rulec::lint {

/// Reports mistakes in the graphs of tests, and warns of rules without a test, of constant guards, of
/// rules that another always pre-empts, and of results that depend on the order of files.
void lint(const CompiledRules& rules, Diagnostics& diagnostics);

} // namespace rulec::lint
