#pragma once

#include "runtime/ir/model.h"

namespace rulec {

/// Makes names enough to tell values apart, as a writer needs. A value without a name gets one that says
/// where it came from, and so does one that would hide or repeat a name in its scope. The inputs and outputs
/// of top-level graphs keep theirs, and omitted results need none.
void assignNames(Model& model);

} // namespace rulec
