#pragma once

#include "compiler/plan/plan.h"

namespace rulec::emit {

struct PlannedRules {
  const check::Program& program;
  const plan::Plan& plan;
};

/// `NAME.h`, which declares `rulec::rules::NAME`. The name must be an identifier.
std::string emitCppHeader(llvm::StringRef name);
/// `NAME.cpp`, with a matcher for each dialect.
std::string emitCppSource(llvm::StringRef name, llvm::ArrayRef<PlannedRules> dialects);

} // namespace rulec::emit
