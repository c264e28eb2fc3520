// When MNN loads a quantized model, it lends the scale of a tensor to those that data moves to or from, and
// rounds them too. Which of them it reaches depends on the back end and on the moves that it has fused, so
// these make the scale unknown for each value that has none and may get one.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::mnn_format {

/// From the operands and results of a node, which need not be live.
void spreadScales(const Node& node);

/// From every value, also into subgraphs and out of them.
void spreadScales(const Model& model);

} // namespace rulec::mnn_format
