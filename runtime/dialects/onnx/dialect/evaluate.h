// Computes ONNX ops on constants, as ONNX Runtime would.
#pragma once

#include "runtime/tensor/tensor.h"

#include <vector>

namespace rulec {
class Node;
} // namespace rulec

namespace rulec::onnx_format {

/// The results of a node whose operands are all constant. Nothing for an op with neither kernel nor
/// definition, for operands that the op does not accept, where ONNX leaves the result open or runtimes
/// disagree on it, or if computing it takes more than `maxBytes` of results or more than about a second.
std::optional<std::vector<Tensor>> evaluate(const Node& node, size_t maxBytes);

/// Whether the op has a kernel or a definition. The node must have a schema.
bool hasKernelFor(const Node& node);

} // namespace rulec::onnx_format
