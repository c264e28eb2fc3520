// Names and strings in the syntax of rules and graph text. They read back exactly, and hold no control codes.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace rulec {

/// `text` between two `quote`s, with backslash escapes.
std::string quoted(llvm::StringRef text, char quote);

/// In backquotes, unless it is a plain name.
std::string spellName(llvm::StringRef name);
/// Likewise for an op, a domain or an argument, where plain names may be joined by dots.
std::string spellDottedName(llvm::StringRef name);

} // namespace rulec
