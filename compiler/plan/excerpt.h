#pragma once

#include "compiler/plan/plan.h"

namespace rulec::plan {

/// A plan with the trees of `passes`, the matches of `rules`, and what those invoke. Its functions are
/// numbered afresh, so it says nothing of what else `whole` has.
Plan excerpt(const Plan& whole, llvm::ArrayRef<unsigned> passes, llvm::ArrayRef<unsigned> rules);
/// Likewise with all of `Plan::bodies`.
Plan excerptBodies(const Plan& whole);
/// Likewise with one of `Plan::typeFunctions`.
Plan excerptTypeFunction(const Plan& whole, size_t index);

} // namespace rulec::plan
