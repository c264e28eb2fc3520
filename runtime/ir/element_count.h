#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// Whether the first operand and the first result are known to differ in how many elements they have.
bool changesElementCount(const Node& node);

} // namespace rulec
