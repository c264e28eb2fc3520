#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Knows floats that are never negative, such as a mean of squares. A sum of those cannot cancel.
///
/// It looks back only a few ops, so an answer of no may mean that it does not know, and earlier answers carry
/// it further. That is why it is no `Analysis`: only `Jumps` asks it, in an order that no rule can change.
class Signs {
public:
  bool isNeverNegative(const Value& value) { return isNeverNegative(value, 0); }

private:
  bool isNeverNegative(const Value& value, int depth);
  bool followsFromOperands(const Node& node, int depth);

  llvm::DenseMap<const Value*, bool> answers_;
};

} // namespace rulec
