// Plausible arguments for ONNX's ops. Private to this folder.
#pragma once

#include "tools/verify/guides/proposals.h"

namespace rulec::onnx_format {

llvm::ArrayRef<guides::Proposal> movementProposals();
llvm::ArrayRef<guides::Proposal> arithmeticProposals();

inline int64_t gateCount(llvm::StringRef recurrentOp) {
  return recurrentOp == "LSTM" ? 4 : recurrentOp == "GRU" ? 3 : 1;
}

} // namespace rulec::onnx_format
