// Users' text on its way out.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace rulec {

inline bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

/// Takes one character from `text` and returns what `printable` shows for it.
std::string takeCharacter(llvm::StringRef& text);

/// `text` with control codes and malformed UTF-8 spelled out, so that it is safe to show on a terminal.
std::string printable(llvm::StringRef text);

/// `text` with malformed UTF-8 replaced, as JSON needs it.
std::string validText(llvm::StringRef text);

} // namespace rulec
