// Computes the ops that ONNX defines as functions of others, by running their bodies.
#pragma once

#include "runtime/ir/graph.h"

#include <vector>

namespace rulec::onnx_format {

/// As `Dialect::evaluate`, for a node with one of ONNX's schemas. Nothing unless the op is such a function,
/// and all of its body can be computed.
std::optional<std::vector<Tensor>> evaluateDefinition(const Node& node, size_t maxBytes);

} // namespace rulec::onnx_format
