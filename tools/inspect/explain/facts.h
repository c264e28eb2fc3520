// The values that a statement's outcome came from, under the names that the rule gives them.
#pragma once

#include "tools/inspect/probe/stepper.h"

namespace rulec::explain {

/// Sentences such as `perm is [0, 2, 1]`: first what the operands are, then the names that they depend on.
std::vector<std::string> factsAbout(llvm::ArrayRef<plan::Operand> operands, const probe::Frame& frame,
                                    const Model& model);

/// What the rule calls an operand, or `fallback`.
std::string nameOf(const plan::Operand& operand, const probe::Frame& frame, llvm::StringRef fallback);

} // namespace rulec::explain
