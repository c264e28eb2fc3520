#pragma once

#include "runtime/ir/op_body.h"

namespace rulec::bodies {

/// An `OpBodies::Trace`: that of all paths from the operand through the body.
std::optional<Influence> traceInfluence(const Use& operand);

} // namespace rulec::bodies
