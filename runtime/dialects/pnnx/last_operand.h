// The computed parameter of an op that takes any number of tensors.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::pnnx {

/// The parameter that the last of any number of operands stands in for; empty if there is none.
llvm::StringRef keyOfLastOperand(const Node& node);

/// Fails if that operand looks like data, as when a rule has taken it for one more tensor.
llvm::Error checkLastOperand(const Node& node);

} // namespace rulec::pnnx
