#pragma once

#include "runtime/ir/model.h"

namespace rulec::mnn_format {

/// The type of a node's only result, as far as it is sure. The order of its dims depends on the result's
/// format, so that is inferred and set along the way.
Type inferResult(const Node& node);

} // namespace rulec::mnn_format
