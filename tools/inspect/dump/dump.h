// The stages of the compiler as text, for people. It depends only on the rules, and nothing reads it back.
#pragma once

#include "tools/inspect/dump/selection.h"

#include <llvm/Support/raw_ostream.h>

namespace rulec::dump {

/// Passes, helpers, and each rule's variants and steps.
void printChecked(llvm::raw_ostream& out, const Selection& selection);
/// The functions of helpers and rules, and the triggers of each rule.
void printPlan(llvm::raw_ostream& out, const Selection& selection);
/// The decision tree of each pass, without the paths that lead only to other rules.
void printTrees(llvm::raw_ostream& out, const Selection& selection);

} // namespace rulec::dump
