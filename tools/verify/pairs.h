// Instances as files, for runtimes that rulec cannot load.
#pragma once

#include "tools/verify/instance.h"

namespace rulec::verify {

/// Writes `STEM.before.EXT`, `STEM.after.EXT` and the inputs as `STEM.json`. False, and no files, if the rule
/// does not rewrite the instance or the format cannot hold the original.
llvm::Expected<bool> writePair(const Instance& instance, const Subject& subject, const std::string& stem);

} // namespace rulec::verify
