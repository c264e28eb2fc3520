#pragma once

#include "runtime/ir/model.h"

namespace rulec::pnnx {

/// A file states the sizes that pnnx saw in one or two runs. This forgets those that may be others in a run
/// whose inputs have their stated shapes too.
void forgetAccidentalSizes(Graph& graph);

} // namespace rulec::pnnx
