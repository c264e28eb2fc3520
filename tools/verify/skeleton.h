#pragma once

#include "tools/verify/instance.h"

namespace rulec::verify {

/// The ops of one variant of the rule's pattern, joined as it says, with blank leaves. `settle` does the
/// rest. Its first root has `rootOp` if the variant allows it, and is the last step but for further readers.
Instance drawSkeleton(const Subject& subject, Random& random, Name rootOp = {});

/// A step that has yet to be sketched, with as many results as the op needs.
Step blankStep(Name op, llvm::ArrayRef<ValueId> operands, Instance& instance, const Subject& subject);

} // namespace rulec::verify
