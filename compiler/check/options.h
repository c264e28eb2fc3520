// `option` items, and the `with (...)` of a test that sets them.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Adds the options of `file` to the program. It must come before any expression that may read them.
void declareOptions(Checker& checker, const ast::File& file);

/// Nothing unless `name` means an option in that scope.
std::optional<Expr> readOption(Scope& scope, llvm::StringRef name, Span span);
std::vector<llvm::StringRef> optionNames(const Scope& scope);

void checkTestSettings(Checker& checker, const ast::File& file, const ast::Test& test);
/// What a test that has passed that check sets, and for other options what `others` has.
OptionSettings settingsOf(const ast::Test& test, OptionSettings others = {});

} // namespace rulec::check
