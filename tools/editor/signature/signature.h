// What an op takes and gives, as plain text.
#pragma once

#include "runtime/ir/schema.h"

namespace rulec {

/// `perm: [int]`, `bias?`, `alpha: float = 1`
std::string signatureOf(const Parameter& parameter);

/// `Relu(X) -> Y`, with a line for each parameter if one would be too long. The members of the enumerations
/// that it names follow on further lines.
std::string signatureOf(const OpSchema& op);

/// The opsets in which the op changed, and the newest version's documentation, as paragraphs that each
/// follow an empty line.
std::string remarksOn(llvm::ArrayRef<const OpSchema*> versions);

} // namespace rulec
