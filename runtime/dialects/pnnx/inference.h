#pragma once

#include "runtime/dialects/pnnx/op_table.h"
#include "runtime/ir/graph.h"

namespace rulec::pnnx {

/// The type of the first result. Files state their shapes, so this covers only what rules build most.
Type inferResult(const Node& node, Inference inference);

} // namespace rulec::pnnx
