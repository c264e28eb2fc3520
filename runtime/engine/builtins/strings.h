#pragma once

#include "runtime/engine/builtins/optionals.h"

namespace rulec::builtins {

inline Text text(MatchContext& cx, llvm::StringRef bytes) { return Text::copy(cx.scratch(), bytes); }

/// In characters.
int64_t stringLength(Text string);
inline bool lessStrings(Text a, Text b) { return a.str() < b.str(); }
inline bool lessEqualStrings(Text a, Text b) { return a.str() <= b.str(); }
inline bool isSubstring(Text part, Text whole) { return whole.str().contains(part.str()); }

/// These count in characters too.
std::optional<Text> characterAt(MatchContext& cx, Text string, int64_t index);
std::optional<Text> sliceString(MatchContext& cx, Text string, Opt<int64_t> start, Opt<int64_t> stop,
                                int64_t step);
/// Declines for an empty separator.
std::optional<List<Text>> splitString(MatchContext& cx, Text string, Text separator);

/// These decline unless all of the string is a decimal number that fits.
std::optional<int64_t> parseInt(Text string);
std::optional<double> parseFloat(Text string);

/// These decline if the result would be longer than a list may be.
std::optional<Text> addStrings(MatchContext& cx, Text a, Text b);
std::optional<Text> joinStrings(MatchContext& cx, List<Text> parts, Text separator);
inline std::optional<Text> joinStringsBy(MatchContext& cx, Text separator, List<Text> parts) {
  return joinStrings(cx, parts, separator);
}
/// One pass from the left, in which the longest of `olds` that fits gives way to its partner in `news`. Also
/// declines if one of `olds` is empty or has no partner.
std::optional<Text> replaceParts(MatchContext& cx, Text string, List<Text> olds, List<Text> news);
std::optional<Text> replacePart(MatchContext& cx, Text string, Text old, Text substitute);

/// As Python writes them.
Text intToString(MatchContext& cx, int64_t value);
Text floatToString(MatchContext& cx, double value);
Text boolToString(MatchContext& cx, bool value);
Text intsToString(MatchContext& cx, List<int64_t> values);
Text dtypeToString(MatchContext& cx, DType dtype);
inline Text opToString(MatchContext& cx, Name op) { return text(cx, op.str()); }

} // namespace rulec::builtins
