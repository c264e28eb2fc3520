// The one place that names the dialects and the model formats.
#pragma once

#include "runtime/io/files/format.h"

namespace rulec {

/// In alphabetical order.
llvm::ArrayRef<const Dialect*> dialects();
/// Null if there is no such dialect.
const Dialect* findDialect(llvm::StringRef name);
std::vector<llvm::StringRef> dialectNames();

/// The formats of those dialects' own files.
llvm::ArrayRef<const Format*> dialectFormats();

} // namespace rulec
