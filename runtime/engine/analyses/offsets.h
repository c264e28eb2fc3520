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
  /// The axis along which an offset differs. It is known by its size alone, which is 1 if there is none.
  struct Channels {
    int64_t count = 1;
    /// Whether they still come before the rows, where a convolution put them.
    bool areLeading = false;
  };
  using Offset = std::optional<Channels>;

  static Offset merge(Offset a, Offset b);
  Offset offsetOf(const Node& last);
  /// The operands that pass an offset on must have been answered.
  Offset passedBy(const Node& node) const;

  llvm::DenseMap<const Node*, Offset> answers_;
};

} // namespace rulec
