#include "runtime/engine/builtins/dims.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

std::optional<Dim> unlessUnknown(Dim dim) { return dim.isUnknown() ? std::nullopt : std::optional(dim); }

} // namespace

bool areKnown(List<Dim> dims) { return llvm::all_of(dims.array(), isKnown); }

std::optional<Dim> addDims(MatchContext& cx, Dim a, Dim b) { return unlessUnknown(cx.dims().add(a, b)); }
std::optional<Dim> subtractDims(MatchContext& cx, Dim a, Dim b) {
  return unlessUnknown(cx.dims().subtract(a, b));
}
std::optional<Dim> multiplyDims(MatchContext& cx, Dim a, Dim b) {
  return unlessUnknown(cx.dims().multiply(a, b));
}
std::optional<Dim> floorDivideDims(MatchContext& cx, Dim a, Dim b) {
  return unlessUnknown(cx.dims().floorDivide(a, b));
}
std::optional<Dim> moduloDims(MatchContext& cx, Dim a, Dim b) {
  return unlessUnknown(cx.dims().modulo(a, b));
}
std::optional<Dim> lesserDim(MatchContext& cx, Dim a, Dim b) { return unlessUnknown(cx.dims().min(a, b)); }
std::optional<Dim> greaterDim(MatchContext& cx, Dim a, Dim b) { return unlessUnknown(cx.dims().max(a, b)); }
std::optional<Dim> negateDim(MatchContext& cx, Dim dim) { return subtractDims(cx, Dim::number(0), dim); }

std::optional<Dim> absDim(MatchContext& cx, Dim dim) {
  const std::optional<Dim> negated = negateDim(cx, dim);
  return negated ? greaterDim(cx, dim, *negated) : std::nullopt;
}

std::optional<bool> lessEqualDims(MatchContext& cx, Dim a, Dim b) {
  const std::optional<bool> isGreater = cx.dims().less(b, a);
  return isGreater ? std::optional(!*isGreater) : std::nullopt;
}

std::optional<bool> equalShapes(MatchContext& cx, List<Dim> a, List<Dim> b) {
  if (a.size() != b.size())
    return false;
  for (size_t i = 0; i < a.size(); ++i)
    if (a[i] != b[i] || a[i].isUnknown())
      if (const std::optional<bool> same = equalDims(cx, a[i], b[i]); same != true)
        return same;
  return true;
}

} // namespace rulec::builtins
