#include "runtime/engine/builtins/text_holes.h"

#include <llvm/ADT/StringExtras.h>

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

/// Of the number that starts the text, or 0. A point at its end is left out, since it may be punctuation.
size_t lengthOfNumber(llvm::StringRef text) {
  double ignored = 0;
  const llvm::StringRef number =
      text.take_front(std::from_chars(text.begin(), text.end(), ignored).ptr - text.begin());
  // `info` does not start with `inf`.
  const bool startsWord = !number.empty() && number.size() < text.size() && llvm::isAlpha(number.back()) &&
                          llvm::isAlnum(text[number.size()]);
  return startsWord ? 0 : number.rtrim('.').size();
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

bool isOutsideNumber(Text whole, int64_t position) {
  // As far back as a number has to be read to tell that it goes on: `1e-5`.
  constexpr int64_t longestLink = 3;
  for (int64_t earlier = std::max<int64_t>(0, position - longestLink); earlier < position; ++earlier)
    if (std::cmp_greater(lengthOfNumber(whole.str().substr(earlier)), position - earlier))
      return false;
  return true;
}

List<int64_t> intEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast) {
  const llvm::StringRef rest = whole.str().substr(begin);
  const size_t length = std::min(rest.find_if_not(llvm::isDigit, rest.starts_with('-') ? 1 : 0), rest.size());
  // A point that the pattern spells out is not the number's.
  return next.str().empty() && lengthOfNumber(rest) > length
             ? List<int64_t>()
             : onlyEnd(cx, whole, begin, length, next, isLast);
}

List<int64_t> floatEnds(MatchContext& cx, Text whole, int64_t begin, Text next, bool isLast) {
  const llvm::StringRef rest = whole.str().substr(begin);
  const size_t length = lengthOfNumber(rest);
  const bool takesPoint = length > 0 && rest.substr(length).starts_with('.') &&
                          !next.str().starts_with('.') && !next.str().empty();
  return onlyEnd(cx, whole, begin, length + (takesPoint ? 1 : 0), next, isLast);
}

} // namespace rulec::builtins
