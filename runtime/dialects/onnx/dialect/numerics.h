// How the ops of ONNX treat the last digits of floats.
#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

namespace rulec::onnx_format {

Influence influenceOf(const Use& operand);

/// Whether the op leaves a runtime no choice in any bit of its results.
bool isExact(const Node& node);

} // namespace rulec::onnx_format
