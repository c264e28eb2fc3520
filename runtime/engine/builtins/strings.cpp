#include "runtime/engine/builtins/strings.h"

#include "runtime/engine/builtins/lists.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <charconv>
#include <set>

namespace rulec::builtins {
namespace {

bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

List<Text> charactersOf(MatchContext& cx, Text string) {
  llvm::StringRef rest = string.str().drop_until(startsCharacter);
  return List<Text>::generate(cx.scratch(), stringLength(string), [&](size_t /*index*/) {
    const llvm::StringRef character = rest.take_front(rest.find_if(startsCharacter, 1));
    rest = rest.drop_front(character.size());
    return text(cx, character);
  });
}

template <typename Number> std::optional<Number> parseNumber(llvm::StringRef digits) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

} // namespace

int64_t stringLength(Text string) { return llvm::count_if(string.str(), startsCharacter); }

std::optional<Text> characterAt(MatchContext& cx, Text string, int64_t index) {
  return at(charactersOf(cx, string), index);
}

std::optional<Text> sliceString(MatchContext& cx, Text string, Opt<int64_t> start, Opt<int64_t> stop,
                                int64_t step) {
  const std::optional<List<Text>> characters = slice(cx, charactersOf(cx, string), start, stop, step);
  return characters ? joinStrings(cx, *characters, Text()) : std::nullopt;
}

std::optional<List<Text>> splitString(MatchContext& cx, Text string, Text separator) {
  if (separator.str().empty())
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> parts;
  string.str().split(parts, separator.str());
  if (!cx.admits(&Limits::list, parts.size()))
    return std::nullopt;
  return List<Text>::generate(cx.scratch(), parts.size(), [&](size_t i) { return text(cx, parts[i]); });
}

std::optional<int64_t> parseInt(Text string) { return parseNumber<int64_t>(string.str()); }
std::optional<double> parseFloat(Text string) { return parseNumber<double>(string.str()); }

std::optional<Text> addStrings(MatchContext& cx, Text a, Text b) {
  return joinStrings(cx, makeList(cx, {a, b}), Text());
}

std::optional<Text> joinStrings(MatchContext& cx, List<Text> parts, Text separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0)
      joined += separator.str();
    joined += parts[i].str();
    if (!cx.admits(&Limits::list, joined.size()))
      return std::nullopt;
  }
  return text(cx, joined);
}

std::optional<Text> replaceParts(MatchContext& cx, Text string, List<Text> olds, List<Text> news) {
  if (olds.size() != news.size() || !cx.spend(olds.size()))
    return std::nullopt;
  // One look-up for each length, however many parts there are.
  llvm::StringMap<Text> substitutes;
  std::set<size_t, std::greater<>> lengths;
  for (size_t i = 0; i < olds.size(); ++i) {
    substitutes.try_emplace(olds[i].str(), news[i]);
    lengths.insert(olds[i].str().size());
  }
  if (lengths.contains(0))
    return std::nullopt;

  const size_t stepsPerPlace = lengths.empty() ? 0 : lengths.size() * (1 + (*lengths.begin() / 64));
  std::string replaced;
  for (llvm::StringRef rest = string.str(); !rest.empty();) {
    const auto longest =
        llvm::find_if(lengths, [&](size_t length) { return substitutes.contains(rest.take_front(length)); });
    const llvm::StringRef part = rest.take_front(longest == lengths.end() ? 1 : *longest);
    replaced += longest == lengths.end() ? part : substitutes.at(part).str();
    rest = rest.drop_front(part.size());
    if (!cx.spend(stepsPerPlace) || !cx.admits(&Limits::list, replaced.size()))
      return std::nullopt;
  }
  return text(cx, replaced);
}

std::optional<Text> replacePart(MatchContext& cx, Text string, Text old, Text substitute) {
  return replaceParts(cx, string, makeList(cx, {old}), makeList(cx, {substitute}));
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
