// The dialects and formats of all the stacks that runtime/dialects/CMakeLists.txt lists.
#pragma once

#include "runtime/io/files/format.h"

namespace rulec {

/// In alphabetical order.
llvm::ArrayRef<const Dialect*> dialects();
std::vector<llvm::StringRef> dialectNames();
/// Null if there is no such dialect.
const Dialect* findDialect(llvm::StringRef name);
/// The folder that defines it: `tflite` for Circle too. Empty for one that is not registered.
llvm::StringRef stackOf(const Dialect& dialect);

/// The formats of the stacks' own files.
llvm::ArrayRef<const Format*> dialectFormats();

} // namespace rulec
