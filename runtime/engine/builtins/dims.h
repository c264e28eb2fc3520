// Arithmetic and comparisons on sizes. What depends on an unknown size declines.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

inline Dim intToDim(int64_t value) { return Dim::number(value); }
inline std::optional<int64_t> dimToInt(Dim dim) {
  return dim.isNumber() ? std::optional(dim.value()) : std::nullopt;
}
inline bool isKnown(Dim dim) { return dim.isNumber(); }
bool areKnown(List<Dim> dims);

std::optional<Dim> addDims(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> subtractDims(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> multiplyDims(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> floorDivideDims(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> moduloDims(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> lesserDim(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> greaterDim(MatchContext& cx, Dim a, Dim b);
std::optional<Dim> negateDim(MatchContext& cx, Dim dim);
std::optional<Dim> absDim(MatchContext& cx, Dim dim);

inline std::optional<bool> equalDims(MatchContext& cx, Dim a, Dim b) { return cx.dims().equal(a, b); }
inline std::optional<bool> lessDims(MatchContext& cx, Dim a, Dim b) { return cx.dims().less(a, b); }
std::optional<bool> lessEqualDims(MatchContext& cx, Dim a, Dim b);
/// From left to right, stopping at the first pair that is not equal.
std::optional<bool> equalShapes(MatchContext& cx, List<Dim> a, List<Dim> b);

} // namespace rulec::builtins
