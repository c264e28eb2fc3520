// What the guides of all dialects use to propose arguments.
#pragma once

#include "tools/verify/guides/op_guide.h"

namespace rulec::guides {

using Shape = Sketch::Shape;
using Ints = Sketch::Ints;

/// A row of a guide's table.
struct Proposal {
  /// As for `isListed`.
  llvm::StringLiteral ops;
  void (*propose)(Sketch& sketch);
};

/// Whether `op` is among names that spaces separate. A `*` after three letters or more stands for any ending.
bool isListed(Name op, llvm::StringRef names);
std::vector<llvm::StringRef> namesIn(llvm::StringRef names);

/// Carries out the first row that lists the op. False if there is none.
bool proposeFrom(llvm::ArrayRef<Proposal> table, Sketch& sketch);

inline constexpr ElementRange positive{.low = 0.01};

/// The first operand, whose rank should lie between the two.
inline Shape firstOperand(Sketch& sketch, size_t minRank = 0, size_t maxRank = 5) {
  return sketch.operand(0, sketch.shape(minRank, maxRank));
}

/// The number in effect, which is `fallback` if the argument is left out.
int64_t proposeInt(Sketch& sketch, llvm::StringRef name, int64_t proposal, int64_t fallback);
/// For an optional argument without which the op is not valid. The numbers in effect.
Ints requireInts(Sketch& sketch, llvm::StringRef name, llvm::ArrayRef<int64_t> proposal);
int64_t requireInt(Sketch& sketch, llvm::StringRef name, int64_t proposal);

/// A valid index for any `axis`, unless the rank is 0.
inline int64_t wrapAxis(int64_t axis, int64_t rank) { return rank == 0 ? 0 : (axis % rank + rank) % rank; }
/// Proposes an axis, and gives the one in effect, counted from the front.
int64_t proposeAxis(Sketch& sketch, int64_t rank, int64_t fallback = 0, llvm::StringRef name = "axis");

Ints allAxes(int64_t rank);
Ints drawInts(Sketch& sketch, size_t count, std::initializer_list<int64_t> options);
Ints shuffled(Sketch& sketch, Ints list);
/// Any order of the axes, often one that swaps the last two, and now and then the one that they have.
Ints drawPermutation(Sketch& sketch, int64_t rank);
/// Some of `axes`, mostly in order, and spelled from either end.
Ints someOf(Sketch& sketch, const Ints& axes, int64_t rank);
/// Another shape with as many elements.
Shape regrouped(Sketch& sketch, Shape shape);
/// The first operand, with some axes of size 1, and some of those axes.
Ints drawSqueezedAxes(Sketch& sketch);
/// Operands that differ at most along `axis`.
void proposeConcatenation(Sketch& sketch, llvm::StringRef axis = "axis");
/// That many sizes that add up to `extent`.
Ints drawParts(Sketch& sketch, int64_t extent, int64_t count);

} // namespace rulec::guides
