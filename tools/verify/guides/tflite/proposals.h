// Plausible arguments and quantization for TFLite's ops. Private to this folder.
#pragma once

#include "tools/verify/guides/proposals.h"

namespace rulec::guides::for_tflite {

llvm::ArrayRef<Proposal> movementProposals();
llvm::ArrayRef<Proposal> arithmeticProposals();

/// As the functions of `OpGuide` with these names.
void describe(Sketch& sketch, llvm::MutableArrayRef<Description> operands,
              llvm::MutableArrayRef<Description> results);
bool isCustomary(const Node& node);
double quantumOf(const Value& value);

/// Whether the scales and zero points of all its values suit their dtypes, shapes and places.
bool hasSoundQuantization(const Node& node);

} // namespace rulec::guides::for_tflite
