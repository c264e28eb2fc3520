#pragma once

#include "tools/verify/instance.h"

namespace rulec::verify {

/// Makes an instance valid, from its first step to its last. A step that asks for it, or no longer fits what
/// it reads, gets new arguments and leaves. False if that does not help.
bool settle(Instance& instance, const Subject& subject, Random& random);

/// Mostly a shape that broadcasts to `target`, and now and then one that makes it larger.
Shape drawBroadcastable(llvm::ArrayRef<int64_t> target, Random& random);

} // namespace rulec::verify
