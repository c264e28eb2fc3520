#pragma once

#include "runtime/ir/graph.h"

namespace rulec::bodies {

struct Evaluation {
  std::vector<Tensor> results;
  /// Every runtime gives these very bits.
  bool isExact = true;
};

/// Computes the results of a node whose operands are all constant, through the kernels of the ops in its
/// body. Nothing if one of those declines, or would give more than `maxBytes`.
std::optional<Evaluation> evaluate(const Node& node, size_t maxBytes);

} // namespace rulec::bodies
