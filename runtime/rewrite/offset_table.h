#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Knows the values whose mean may dwarf their spread, as that of temperatures in kelvins does. Such an
/// offset comes from an input or from a large constant, and lasts until a norm or weights of both signs
/// remove it.
///
/// A rewrite keeps what every value holds, so an answer stays good.
class OffsetTable {
public:
  bool mayHaveOffset(const Value& value);

private:
  /// The operands that pass an offset on must have been answered.
  bool passesOffset(const Node& node) const;

  llvm::DenseMap<const Node*, bool> answers_;
};

} // namespace rulec
