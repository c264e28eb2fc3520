#pragma once

#include "compiler/plan/plan.h"

namespace rulec::emit {

struct PlannedRules {
  const check::Program& program;
  const plan::Plan& plan;
};

/// `NAME.h`, which declares `rulec::rules::NAME`. The name must be an identifier.
std::string emitCppHeader(llvm::StringRef name);
/// `NAME.cpp`, with a matcher for each dialect, and then `partCount - 1` more files, which take the rules'
/// own code off it. The text of those depends on no other rules than theirs, so an edit changes few of them.
std::vector<std::string> emitCppSources(llvm::StringRef name, llvm::ArrayRef<PlannedRules> dialects,
                                        unsigned partCount);

} // namespace rulec::emit
