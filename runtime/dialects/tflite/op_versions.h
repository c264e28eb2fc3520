#pragma once

#include "runtime/ir/graph.h"

namespace rulec::tflite_format {

/// The version of its op that a runtime must have to run `node`, which depends on dtypes, ranks and options.
/// Nothing for an op whose versions are not tabled.
std::optional<int64_t> versionNeededBy(const Node& node);

} // namespace rulec::tflite_format
