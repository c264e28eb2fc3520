// Plausible arguments for MNN's ops. Private to this folder.
#pragma once

#include "tools/verify/guides/proposals.h"

namespace rulec::guides::for_mnn {

llvm::ArrayRef<Proposal> movementProposals();
llvm::ArrayRef<Proposal> arithmeticProposals();

/// Empty if the value states none.
inline llvm::StringRef formatOf(const Description& value) {
  const auto found = value.properties.texts.find("format");
  return found == value.properties.texts.end() ? "" : llvm::StringRef(found->second.front());
}

/// The first of `count` operands. It is often an image, since later ops may take nothing else.
inline Shape firstOf(Sketch& sketch, size_t count = 1, size_t minRank = 1, size_t maxRank = 5) {
  sketch.countOperands(count);
  return maxRank >= 4 && sketch.chance(50) ? firstOperand(sketch, 4, 4)
                                           : firstOperand(sketch, minRank, maxRank);
}

/// A list of sizes or axes, for an op whose schema does not name its operands.
inline void listAt(Sketch& sketch, size_t position, llvm::ArrayRef<int64_t> numbers) {
  sketch.table(position, {std::ssize(numbers)}, numbers);
}

/// The numbers must fit the dtype.
Tensor integerVector(DType dtype, llvm::ArrayRef<int64_t> numbers);

/// The batch, channels, height and width of the first operand. An open one gets `proposal`, in that order.
Shape imageOperand(Sketch& sketch, Shape proposal);

} // namespace rulec::guides::for_mnn
