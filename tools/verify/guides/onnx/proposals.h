// Plausible arguments for ONNX's ops. Private to this folder.
#pragma once

#include "tools/verify/guides/op_guide.h"

#include <llvm/ADT/Sequence.h>

namespace rulec::onnx_format {

struct Proposal {
  /// As for `isAmong`.
  llvm::StringLiteral ops;
  void (*propose)(Sketch& sketch);
};

llvm::ArrayRef<Proposal> movementProposals();
llvm::ArrayRef<Proposal> arithmeticProposals();

using Shape = Sketch::Shape;
using Ints = Sketch::Ints;

/// The first operand, whose rank should lie between the two.
inline Shape firstOperand(Sketch& sketch, size_t minRank = 0, size_t maxRank = 5) {
  return sketch.operand(0, sketch.shape(minRank, maxRank));
}

/// A valid index for any `axis`, unless the rank is 0.
inline int64_t wrapAxis(int64_t axis, int64_t rank) { return rank == 0 ? 0 : (axis % rank + rank) % rank; }

/// Proposes `axis`, and gives the one in effect, counted from the front.
inline int64_t proposeAxis(Sketch& sketch, int64_t rank, int64_t fallback = 0) {
  const std::optional<Ints> axis =
      sketch.ints("axis", sketch.chance(20) ? -1 : sketch.between(-rank, rank - 1));
  return wrapAxis(axis && !axis->empty() ? axis->front() : fallback, rank);
}

inline Ints shuffled(Sketch& sketch, Ints list) {
  for (int64_t i = std::ssize(list) - 1; i > 0; --i)
    std::swap(list[i], list[sketch.between(0, i)]);
  return list;
}

inline int64_t gateCount(llvm::StringRef recurrentOp) {
  return recurrentOp == "LSTM" ? 4 : recurrentOp == "GRU" ? 3 : 1;
}

inline Ints allAxes(int64_t rank) { return llvm::to_vector<4>(llvm::seq<int64_t>(0, rank)); }

/// Some of `axes`, mostly in order, and spelled from either end.
inline Ints someOf(Sketch& sketch, const Ints& axes, int64_t rank) {
  Ints chosen = shuffled(sketch, axes);
  chosen.truncate(
      std::min<size_t>(chosen.size(), sketch.chance(50) ? 1 : sketch.between(1, std::ssize(axes))));
  if (sketch.chance(60))
    llvm::sort(chosen);
  for (int64_t& axis : chosen)
    axis -= sketch.chance(30) ? rank : 0;
  return chosen;
}

} // namespace rulec::onnx_format
