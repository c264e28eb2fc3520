// Shows how the graph that a test got differs from the one that it expects.
#pragma once

#include "runtime/ir/model.h"

#include <string>

namespace rulec::comparison {

/// Names all values, and those of `actual` after their counterparts in `expected`, since inner names are no
/// difference.
void alignNames(Model& expected, Model& actual);

/// Each statement of the model on a line. Constants that nothing reads are left out.
std::vector<std::string> linesOf(Model& model);

/// Puts `- ` before the lines that only `old` has, and `+ ` before those that only `fresh` has. That a line
/// has moved is no difference.
std::string diff(llvm::ArrayRef<std::string> old, llvm::ArrayRef<std::string> fresh);

} // namespace rulec::comparison
