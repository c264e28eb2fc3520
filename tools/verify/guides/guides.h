#pragma once

#include "tools/verify/guides/op_guide.h"

namespace rulec {

class Dialect;

/// For a dialect that has none, a guide that leaves all to its schemas.
const OpGuide& guideFor(const Dialect& dialect);

namespace guides {

/// For an op that runs as its body, after its guide has had the first word.
void proposeFromSchema(Sketch& sketch);

} // namespace guides
} // namespace rulec
