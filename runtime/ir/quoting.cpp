#include "runtime/ir/quoting.h"

#include "runtime/tensor/dtype.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

namespace rulec {
namespace {

bool isPlainName(llvm::StringRef name) {
  static constexpr llvm::StringLiteral reserved[] = {"_",  "if",  "else", "for",   "in",   "is",  "and",
                                                     "or", "not", "true", "false", "none", "inf", "nan"};
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }) &&
         !llvm::is_contained(reserved, name) && !parseDType(name);
}

} // namespace

std::string quoted(llvm::StringRef text, char quote) {
  const bool isPrintableUtf8 = llvm::sys::unicode::columnWidthUTF8(text) >= 0;
  std::string result(1, quote);
  for (const char c : text) {
    if (c == quote || c == '\\')
      result += {'\\', c};
    else if (c == '\n')
      result += "\\n";
    else if (llvm::isPrint(c) || (isPrintableUtf8 && !llvm::isASCII(c)))
      result += c;
    else
      result += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
  }
  return result + quote;
}

std::string spellName(llvm::StringRef name) { return isPlainName(name) ? name.str() : quoted(name, '`'); }

std::string spellDottedName(llvm::StringRef name) {
  return llvm::all_of(llvm::split(name, '.'), isPlainName) ? name.str() : quoted(name, '`');
}

} // namespace rulec
