#pragma once

#include "runtime/engine/driver/rule_set.h"

#include <llvm/Support/Error.h>

namespace rulec {

/// Merges the passes of one name, which is optional if any of them is, and lists them in the order in which
/// they run. Where `after` and `before` leave a choice, the default pass comes first and the others by name.
/// Names of passes that are not given are ignored. Fails, naming the passes, if they form a cycle.
llvm::Expected<std::vector<PassInfo>> orderPasses(llvm::ArrayRef<PassInfo> passes);

} // namespace rulec
