// Plausible arguments for PNNX's ops. Private to this folder.
#pragma once

#include "tools/verify/guides/proposals.h"

namespace rulec::pnnx {

using namespace guides;

llvm::ArrayRef<Proposal> layerProposals();
llvm::ArrayRef<Proposal> movementProposals();

/// The text of a `pnnx.Expression`, to suit the op that reads it.
void proposeExpression(Sketch& sketch);
/// A text such as `[None,[1,0]]`, in which the first operands may stand for lists.
std::string drawIndexList(Sketch& sketch, const Shape& indexed, size_t operandCount);

/// A parameter that the op needs, as the attribute or as the operand that stands in for it.
Ints requireParameter(Sketch& sketch, llvm::StringRef name, llvm::ArrayRef<int64_t> proposal);

/// That of the first operand which an earlier node has settled.
inline std::optional<Shape> firstSettledShape(Sketch& sketch) {
  for (size_t position = 0; position < sketch.operandCount(); ++position)
    if (std::optional<Shape> shape = sketch.settledShape(position))
      return shape;
  return std::nullopt;
}

inline llvm::StringRef opOf(const Sketch& sketch) { return sketch.schema().name.str(); }

inline llvm::StringRef oneText(Sketch& sketch, llvm::StringRef options) {
  const std::vector<llvm::StringRef> texts = namesIn(options);
  return texts[sketch.between(0, std::ssize(texts) - 1)];
}

} // namespace rulec::pnnx
