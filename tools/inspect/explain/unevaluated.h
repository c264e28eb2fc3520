#pragma once

#include "tools/inspect/explain/declines.h"

namespace rulec::explain {

/// Why `evaluate` has declined for these values.
Finding whyNotEvaluated(llvm::ArrayRef<Value*> values, MatchContext& context);

} // namespace rulec::explain
