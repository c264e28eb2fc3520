#include "runtime/engine/builtins/text_holes.h"

#include <charconv>

namespace rulec::builtins {
namespace {

bool mayEndAt(llvm::StringRef whole, size_t end, llvm::StringRef next, bool isLast) {
  const llvm::StringRef rest = whole.substr(end);
  const bool splitsCharacter = !rest.empty() && (rest.front() & 0xC0) == 0x80;
  return !splitsCharacter && (isLast ? rest == next : rest.starts_with(next));
}

/// For a hole that has one length, and is not empty.
List<int64_t> onlyEnd(MatchContext& cx, Text whole, int64_t begin, size_t length, Text next, bool isLast) {
  const int64_t end = begin + static_cast<int64_t>(length);
  if (!cx.spend(1 + length) || length == 0 || !mayEndAt(whole.str(), end, next.str(), isLast))
    return {};
  return List<int64_t>::copy(cx.scratch(), end);
}

} // namespace

List<int64_t> textEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast) {
  const int64_t last = std::ssize(whole.str()) - std::ssize(next.str());
  const int64_t first = isLast ? std::max(begin, last) : begin;
  if (first > last || !cx.spend(1 + last - first))
    return {};
  llvm::SmallVector<int64_t> ends;
  for (int64_t end = first; end <= last; ++end)
    if (mayEndAt(whole.str(), end, next.str(), isLast))
      ends.push_back(end);
  return List<int64_t>::copy(cx.scratch(), ends);
}

List<int64_t> termEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast) {
  const llvm::StringRef before = whole.str().take_front(begin).rtrim(' ');
  if (!before.empty() && !llvm::StringRef("([{,").contains(before.back()))
    return {};
  const llvm::StringRef rest = whole.str().substr(begin);
  size_t length = 0;
  size_t depth = 0;
  for (; length < rest.size(); ++length) {
    const bool closes = llvm::StringRef(")]}").contains(rest[length]);
    if (depth == 0 && (closes || rest[length] == ','))
      break;
    if (closes)
      --depth;
    else if (llvm::StringRef("([{").contains(rest[length]))
      ++depth;
  }
  return cx.spend(length) && depth == 0 ? onlyEnd(cx, whole, begin, length, next, isLast) : List<int64_t>();
}

List<int64_t> numberEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast) {
  const auto endOfNumberAt = [&](int64_t position) {
    double ignored = 0;
    return std::from_chars(whole.str().begin() + position, whole.str().end(), ignored).ptr -
           whole.str().begin();
  };
  // It must not be the tail of a longer one, as `5` is in `2.5`, `-5` and `1e-5`.
  constexpr int64_t longestLink = 3;
  for (int64_t earlier = std::max<int64_t>(0, begin - longestLink); earlier < begin; ++earlier)
    if (endOfNumberAt(earlier) > begin)
      return {};
  return onlyEnd(cx, whole, begin, endOfNumberAt(begin) - begin, next, isLast);
}

} // namespace rulec::builtins
