// The `fn` items that bodies call, as they are written.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/support/limits.h"

namespace rulec {

class Dialect;

struct HelperText {
  std::string name;
  /// As those of an `OpBody`.
  std::string text;
  std::string documentation;
  std::string place;
};

std::vector<HelperText> helpersIn(const ast::File& file, const Sources& sources);
/// Those that the dialect's shipped bodies can call. It parses their files.
std::vector<HelperText> shippedHelpersOf(const Dialect& dialect, const Limits& limits);

/// Each name that stands before a `(` in the text of an item, once and in order.
std::vector<llvm::StringRef> namesCalledIn(llvm::StringRef text);

} // namespace rulec
