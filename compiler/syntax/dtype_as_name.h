// A dtype is an expression, so the parser cannot tell where one such as `i2` was meant as a name.
#pragma once

#include "compiler/source/diagnostics.h"
#include "runtime/tensor/dtype.h"

namespace rulec {

/// The end of a message that finds fault with the text at `span`. Empty unless that is a dtype.
inline std::string hintAtDTypeAsName(Span span) {
  const llvm::StringRef word = span.text().ltrim("* ");
  return parseDType(word)
             ? fmt::format("; '{0}' is a reserved word, so as a name it goes in backquotes: `{0}`", word)
             : "";
}

} // namespace rulec
