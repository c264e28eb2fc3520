#pragma once

#include "compiler/plan/plan.h"

namespace rulec::plan {

/// Drops what a `Match` function works out for a `*_` or a `**_` and then never reads.
void dropUnreadLists(Function& match);

} // namespace rulec::plan
