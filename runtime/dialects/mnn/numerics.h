#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

namespace rulec::mnn_format {

/// See `Dialect::influenceOf`.
Influence influenceOf(const Use& operand);

} // namespace rulec::mnn_format
