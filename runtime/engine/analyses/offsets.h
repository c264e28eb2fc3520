#pragma once

#include "runtime/engine/analyses/analysis.h"
#include "runtime/engine/analyses/side_tables.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Knows the values whose mean may dwarf their spread, as that of temperatures in kelvins does. Such an
/// offset comes from an input or from a constant of one sign, and lasts until a norm removes it. A trained
/// layer turns it into one that differs from channel to channel, which is mere spread to a row across them.
///
/// An answer rests on all that lies upstream, and is kept until any of that changes.
class Offsets final : public Analysis {
public:
  using Analysis::Analysis;

  /// For the rows along its last axis.
  bool mayHaveOffset(const Value& value);

  void update(const GraphChange& change) override;

private:
  /// The axis along which an offset differs. It is known by its size alone, which is 1 if there is none.
  struct Channels {
    int64_t count = 1;
    /// Whether they still come before the rows, where a convolution put them.
    bool areLeading = false;
  };
  using Offset = std::optional<Channels>;
  /// An `Offset` in four bytes.
  struct Answer {
    static constexpr int countBits = 29;

    uint32_t count : countBits = 0;
    bool areLeading : 1 = false;
    bool hasOffset : 1 = false;
    bool isKnown : 1 = false;

    static Answer of(Offset offset);
    Offset offset() const;
  };

  static Offset merge(Offset a, Offset b);
  Offset offsetOf(const Node& last);
  /// Its operands must have been answered.
  Offset passedBy(const Node& node);
  int64_t channelsOf(const Node& layer);
  void forgetFrom(const Node& first);

  /// With a node, it has the producers of all its operands, so forgetting stops at a node that it lacks.
  NodeTable<Answer> answers_;
  /// By the id of the weights' node, and an axis. Weights never change, and are too large to be read again
  /// and again.
  llvm::DenseMap<std::pair<uint32_t, size_t>, bool> sumsOfOneSign_;
};

} // namespace rulec
