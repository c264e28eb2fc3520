#include "runtime/support/text.h"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

namespace rulec {

std::string takeCharacter(llvm::StringRef& text) {
  const llvm::UTF8* end = text.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&end, text.bytes_end(), &code, llvm::strictConversion) !=
      llvm::conversionOK) {
    const unsigned byte = *text.bytes_begin();
    text = text.drop_front();
    return fmt::format("<{:02X}>", byte);
  }
  const llvm::StringRef character = text.take_front(end - text.bytes_begin());
  text = text.drop_front(character.size());
  return llvm::sys::unicode::isPrintable(static_cast<int>(code)) ? character.str()
                                                                 : fmt::format("<U+{:04X}>", code);
}

std::string printable(llvm::StringRef text) {
  std::string shown;
  while (!text.empty())
    shown += takeCharacter(text);
  return shown;
}

std::string validText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace rulec
