#pragma once

#include "runtime/ir/model.h"

namespace rulec::execute {

/// A copy in which each op that only a rule file knows is replaced by its body. Null if there is no such op.
llvm::Expected<std::unique_ptr<Model>> withCustomOpsExpanded(Model& model);

} // namespace rulec::execute
