#include "compiler/syntax/literals.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <limits>

namespace rulec::syntax {
namespace {

llvm::SmallString<32> withoutUnderscores(llvm::StringRef text) {
  llvm::SmallString<32> digits(text);
  llvm::erase(digits, '_');
  return digits;
}

/// Takes what follows a backslash from `text`, if it is an escape.
std::optional<char> takeEscape(llvm::StringRef& text) {
  constexpr llvm::StringLiteral letters = "\\\"'`nrt";
  constexpr llvm::StringLiteral meanings = "\\\"'`\n\r\t";
  if (const size_t index = letters.find(text.front()); index != llvm::StringRef::npos) {
    text = text.drop_front();
    return meanings[index];
  }
  uint8_t byte = 0;
  if (text.size() < 3 || text[0] != 'x' || !llvm::tryGetHexFromNibbles(text[1], text[2], byte))
    return std::nullopt;
  text = text.drop_front(3);
  return static_cast<char>(byte);
}

} // namespace

unsigned radixOfPrefix(char letter) {
  switch (llvm::toLower(letter)) {
  case 'x':
    return 16;
  case 'o':
    return 8;
  case 'b':
    return 2;
  default:
    return 10;
  }
}

int64_t intValue(const Token& token, bool isNegated, Diagnostics& diagnostics) {
  const llvm::SmallString<32> digits = withoutUnderscores(token.text());
  const unsigned radix = digits.size() > 2 ? radixOfPrefix(digits[1]) : 10;
  const uint64_t limit = uint64_t{std::numeric_limits<int64_t>::max()} + (isNegated ? 1 : 0);
  uint64_t magnitude = 0;
  if (digits.substr(radix == 10 ? 0 : 2).getAsInteger(radix, magnitude) || magnitude > limit) {
    diagnostics.error(token.span(), "this number does not fit in an int, which has 64 bits and a sign");
    return 0;
  }
  return static_cast<int64_t>(isNegated ? -magnitude : magnitude);
}

double floatValue(const Token& token, Diagnostics& diagnostics) {
  const llvm::SmallString<32> digits = withoutUnderscores(token.text());
  double value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value).ec != std::errc())
    diagnostics.error(token.span(), "this number is out of the range of a float, which has 64 bits");
  return value;
}

std::string textValue(const Token& token, Diagnostics& diagnostics) {
  using enum TokenKind;
  if (!token.is(String, TextStart, TextMiddle, TextEnd) && !token.text().starts_with('`'))
    return token.text().str();

  std::string value;
  llvm::StringRef rest = token.text();
  const bool doublesBraces = rest.consume_front("f") || token.is(TextMiddle, TextEnd);
  const llvm::StringRef marks = doublesBraces ? "\\{}" : "\\";
  rest = rest.drop_front().drop_back();
  for (size_t at = rest.find_first_of(marks); at != llvm::StringRef::npos; at = rest.find_first_of(marks)) {
    const char mark = rest[at];
    value += rest.take_front(at);
    rest = rest.drop_front(at + 1);
    const std::optional<char> escaped = mark != '\\' && rest.consume_front({&mark, 1}) ? mark
                                        : rest.empty()                                 ? std::nullopt
                                                                                       : takeEscape(rest);
    if (!escaped) {
      diagnostics.error({rest.begin() - 1, rest.begin()},
                        R"(unknown escape; a backslash goes before a quote, '\', 'n', 'r', 't' or 'xNN')");
      break;
    }
    value += *escaped;
  }
  return value += rest;
}

} // namespace rulec::syntax
