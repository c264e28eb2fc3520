// What only decision trees ask. Each gives in one step, as a word to switch on, what a rule's own code works
// out in several.
#pragma once

#include "runtime/engine/builtins/lists.h"
#include "runtime/ir/functions.h"

namespace rulec::builtins {

/// The number that `equalDims` finds equal to `dim`, if there is one.
inline std::optional<int64_t> provenNumber(MatchContext& cx, Dim dim) {
  if (LLVM_UNLIKELY(!dim.isNumber()))
    dim = cx.dims().provenNumber(dim);
  return dim.isNumber() ? std::optional(dim.value()) : std::nullopt;
}

/// Likewise for `value.shape[axis]`. Without a rank, the shape is empty.
inline std::optional<int64_t> provenSize(MatchContext& cx, Value* value, int64_t axis) {
  return provenNumber(cx, at(value->type.shape, axis).value_or(Dim()));
}

/// A set of sizes is hashed into bits, in words whose count is a power of two. This gives the word and the
/// bit.
inline std::pair<size_t, unsigned> placeInSizeFilter(int64_t size, size_t wordCount) {
  const uint64_t hash = static_cast<uint64_t>(size) * 0x9e37'79b9'7f4a'7c15;
  return {(hash >> 38) & (wordCount - 1), hash >> 58};
}

/// True if any `provenSize` of the value is in the set, and now and then if none is.
inline bool mayHaveSizeIn(MatchContext& cx, Value* value, List<int64_t> filter) {
  // NOLINTNEXTLINE(readability-use-anyofallof): the standard search is unrolled, which a shape does not
  // repay.
  for (const Dim size : value->type.shape) {
    const Dim number = LLVM_LIKELY(size.isNumber()) ? size : cx.dims().provenNumber(size);
    if (const auto [word, bit] = placeInSizeFilter(number.value(), filter.size());
        (static_cast<uint64_t>(filter[word]) >> bit & 1) != 0)
      return true;
  }
  return false;
}

inline bool hasOperand(Node* node, int64_t position) { return node->operand(position) != nullptr; }
inline bool hasResult(Node* node, int64_t position) {
  return std::cmp_less(position, node->results().size());
}
inline bool isCall(Node* node) { return calleeOf(*node) != nullptr; }

} // namespace rulec::builtins
