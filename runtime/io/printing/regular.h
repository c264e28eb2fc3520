// Graph text takes an op that breaks its schema for a slip of the pen. Files hold such ops all the same, so
// they are printed as `verbatim(Op(...))`, which reads back unchecked.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::graph_text {

inline constexpr llvm::StringRef verbatimWord = "verbatim";

/// Whether `op` is `DOMAIN.Name` for a domain in `opsets`.
bool isInImportedDomain(llvm::StringRef op, const Opsets& opsets);

/// Whether a line without a result would be a slip. It is not for an op that runs for its effects alone.
bool needsResult(const OpSchema& schema);

/// Whether an op reads back as it is, without `verbatim` and without any rule file.
bool isRegular(const Node& node);

} // namespace rulec::graph_text
