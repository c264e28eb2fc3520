// `n // 2` divides in Python, but here it is `n` and a comment. This catches the slip.
#pragma once

#include "compiler/syntax/token.h"

namespace rulec::syntax {

/// Adds a `DivisorComment` token, which no grammar rule accepts, for each comment in `item` that reads as the
/// rest of a division. `text` is the whole file.
void markDivisorComments(std::vector<Token>& item, llvm::StringRef text);

} // namespace rulec::syntax
