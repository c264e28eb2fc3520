#pragma once

#include "runtime/ir/op_body.h"

namespace rulec::bodies {

/// An `OpBodies::Trace`: for each operand, the influence of all its paths through the body.
std::optional<std::vector<Influence>> traceInfluences(const Node& node);

} // namespace rulec::bodies
