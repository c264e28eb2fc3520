// `property` items, and the properties that a file can name.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Adds the items of one file to the program. It must come before anything that may name them is checked.
void declareProperties(Checker& checker, const ast::File& file);

/// Of a property of the dialect, or one that the file declares or imports. `Error` if its item is faulty.
std::optional<Type> typeOfProperty(const Scope& scope, llvm::StringRef name);
std::vector<llvm::StringRef> propertyNames(const Scope& scope);

} // namespace rulec::check
