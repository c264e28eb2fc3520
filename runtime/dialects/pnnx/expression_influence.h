#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

namespace rulec::pnnx {

/// Of an operand of pnnx.Expression, from all the places where a text such as `floor(mul(@0,2))` names it.
Influence influenceInExpression(const Use& operand);

} // namespace rulec::pnnx
