#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Knows the values whose mean may dwarf their spread, as that of temperatures in kelvins does. Such an
/// offset comes from an input or from a constant of one sign, and lasts until a norm removes it. A trained
/// layer turns it into one that differs from channel to channel, which is mere spread to a row across them.
///
/// A rewrite keeps what every value holds, so an answer stays good.
class OffsetTable {
public:
  /// For the rows along its last axis.
  bool mayHaveOffset(const Value& value);

private:
  /// Among how many channels the offset differs, if there is one. Their axis is known by that size alone.
  using Offset = std::optional<int64_t>;
  static constexpr Offset uniform = 1;

  Offset offsetOf(const Node& last);
  /// The operands that pass an offset on must have been answered.
  Offset passedBy(const Node& node) const;

  llvm::DenseMap<const Node*, Offset> answers_;
};

} // namespace rulec
