#pragma once

#include "tools/verify/instance.h"

namespace rulec::verify {

/// Makes an instance valid, from its first step to its last. A step that asks for it, or no longer fits what
/// it reads, gets new arguments and leaves. False if that does not help.
bool settle(Instance& instance, const Subject& subject, Random& random);

} // namespace rulec::verify
