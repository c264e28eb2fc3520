// The steps of a text pattern. Positions count bytes.
#pragma once

#include "runtime/engine/builtins/strings.h"

namespace rulec::builtins {

inline bool isFramedBy(Text whole, Text prefix, Text suffix) {
  return whole.str().starts_with(prefix.str()) && whole.str().ends_with(suffix.str());
}

/// Where a hole that starts at `begin` may end, nearest first: before `next`, which ends the text if
/// `isLast`.
List<int64_t> textEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast);
/// Likewise for one whole element of a list or a call, up to the comma or bracket that ends it.
List<int64_t> termEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast);
/// Likewise for one whole number, with its sign.
List<int64_t> intEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast);
List<int64_t> floatEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast);
/// Whether no number goes on across that place, as one does before the `5` of `2.5` and `-5`.
bool isOutsideNumber(Text whole, int64_t position);

inline Text textBetween(MatchContext& cx, Text whole, int64_t begin, int64_t end) {
  return text(cx, whole.str().slice(begin, end));
}

} // namespace rulec::builtins
