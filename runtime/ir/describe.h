#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// For a message, in the names of the model's file where it has any: `the Add 'sum'`.
std::string describe(const Node& node);

} // namespace rulec
