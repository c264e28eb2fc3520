#pragma once

#include "runtime/ir/model.h"

namespace rulec::translation {

/// Infers the types of an ONNX model as if each Loop kept the ranks of what it carries, which ONNX does not
/// demand. True if each turn then gives those ranks back, which proves them. Otherwise the types are wrong.
bool inferWithSteadyRanks(Model& model);

} // namespace rulec::translation
