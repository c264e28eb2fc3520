#pragma once

#include "runtime/rewrite/match_context.h"

namespace rulec::builtins {

inline Text text(MatchContext& cx, llvm::StringRef bytes) { return Text::copy(cx.scratch(), bytes); }

/// In characters.
int64_t stringLength(Text string);
inline bool lessStrings(Text a, Text b) { return a.str() < b.str(); }
inline bool lessEqualStrings(Text a, Text b) { return a.str() <= b.str(); }
inline bool isSubstring(Text part, Text whole) { return whole.str().contains(part.str()); }

/// These decline if the result would be longer than a list may be.
std::optional<Text> addStrings(MatchContext& cx, Text a, Text b);
std::optional<Text> joinStrings(MatchContext& cx, List<Text> parts, Text separator);
inline std::optional<Text> joinStringsBy(MatchContext& cx, Text separator, List<Text> parts) {
  return joinStrings(cx, parts, separator);
}

/// As Python writes them.
Text intToString(MatchContext& cx, int64_t value);
Text floatToString(MatchContext& cx, double value);
Text boolToString(MatchContext& cx, bool value);
Text intsToString(MatchContext& cx, List<int64_t> values);
Text dtypeToString(MatchContext& cx, DType dtype);

} // namespace rulec::builtins
