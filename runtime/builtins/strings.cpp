#include "runtime/builtins/strings.h"

#include "runtime/builtins/lists.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {

int64_t stringLength(Text string) {
  return llvm::count_if(string.str(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::optional<Text> addStrings(MatchContext& cx, Text a, Text b) {
  return joinStrings(cx, makeList(cx, {a, b}), Text());
}

std::optional<Text> joinStrings(MatchContext& cx, List<Text> parts, Text separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0)
      joined += separator.str();
    joined += parts[i].str();
    if (joined.size() > maxListLength)
      return std::nullopt;
  }
  return text(cx, joined);
}

Text intToString(MatchContext& cx, int64_t value) { return text(cx, std::to_string(value)); }

Text floatToString(MatchContext& cx, double value) {
  std::string digits = fmt::format("{}", value);
  if (digits.find_first_not_of("-0123456789") == std::string::npos)
    digits += ".0";
  return text(cx, digits);
}

Text boolToString(MatchContext& cx, bool value) { return text(cx, value ? "True" : "False"); }

Text intsToString(MatchContext& cx, List<int64_t> values) {
  return text(cx, fmt::format("[{}]", fmt::join(values.array(), ", ")));
}

Text dtypeToString(MatchContext& cx, DType dtype) { return text(cx, spelling(dtype)); }

} // namespace rulec::builtins
