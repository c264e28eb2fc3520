#pragma once

#include "runtime/engine/driver/driver.h"

namespace rulec::trace {

/// For a run that has failed because its rules never stop: goes on with it at a single place, and returns a
/// note that shows one turn of the cycle. Nothing if there is no cycle. The model is rewritten further.
std::optional<std::string> replayCycle(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets,
                                       RunOptions options);

} // namespace rulec::trace
