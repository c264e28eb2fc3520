// `--only`, which picks rules by their own name, their pass or their dialect.
#pragma once

#include "compiler/compile.h"

namespace rulec::command {

/// Fails if one of the names picks no rule.
llvm::Error checkOnly(llvm::ArrayRef<CompiledRules> dialects, llvm::ArrayRef<llvm::StringRef> only);

/// The indices of the rules that `only` picks, those of optional passes too. If it is empty, that is all.
std::vector<unsigned> rulesAmong(const CompiledRules& rules, llvm::ArrayRef<llvm::StringRef> only);

} // namespace rulec::command
