#pragma once

#include "compiler/plan/plan.h"

namespace rulec::plan {

/// Merges the tests of `rules`, whose `Match` functions are already in `plan`, into one `Tree` function.
Function buildDecisionTree(const Plan& plan, llvm::ArrayRef<unsigned> rules);

} // namespace rulec::plan
