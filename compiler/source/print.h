#pragma once

#include "compiler/source/diagnostics.h"

namespace rulec {

/// `error: `, in colour if `out` has it.
void printSeverity(llvm::raw_ostream& out, Severity severity);

/// One diagnostic and its notes, for a caller that has an order of its own.
void printDiagnostic(llvm::raw_ostream& out, const Sources& sources, const Diagnostic& diagnostic);

} // namespace rulec
