// MNN fuses a row of ops that move data into one copy. If that copy enters or leaves NC4HW4 and transposes
// sizes that happen to be the channels and the area, MNN takes it for a conversion, whichever way it goes.
// So two rows that mean the same may give different results.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec::mnn_format {

/// Sets `mayFuseWrongly` for the results of the moves that end in `node`, if they may give such a copy.
void markUnsafeFusion(const Node& node);

} // namespace rulec::mnn_format
