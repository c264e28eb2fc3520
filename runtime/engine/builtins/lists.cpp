#include "runtime/engine/builtins/lists.h"

#include "runtime/engine/builtins/dims.h"
#include "runtime/engine/builtins/scalars.h"
#include "runtime/ir/geometry.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

namespace rulec::builtins {
namespace {

/// Combines `start` with each element in turn.
template <auto Combine, typename T> std::optional<T> fold(MatchContext& cx, T start, List<T> list) {
  std::optional<T> total = cx.spend(list.size()) ? std::optional(start) : std::nullopt;
  for (size_t i = 0; total && i < list.size(); ++i) {
    if constexpr (std::is_invocable_v<decltype(Combine), T, T>)
      total = Combine(*total, list[i]);
    else
      total = Combine(cx, *total, list[i]);
  }
  return total;
}

/// Likewise, starting from the first element.
template <auto Combine, typename T> std::optional<T> reduce(MatchContext& cx, List<T> list) {
  return list.empty() ? std::nullopt : fold<Combine>(cx, list[0], list);
}

template <typename T, typename Less> List<T> sorted(MatchContext& cx, List<T> list, Less isLess) {
  llvm::SmallVector<T, 16> elements(list.array());
  llvm::sort(elements, isLess);
  return List<T>::copy(cx.scratch(), elements);
}

template <typename Key, typename Less>
std::optional<List<Word>> orderBy(MatchContext& cx, List<Word> list, List<Key> keys, Less isLess) {
  if (keys.size() != list.size())
    return std::nullopt;
  auto order = llvm::to_vector<16>(llvm::seq(list.size()));
  llvm::stable_sort(order, [&](size_t a, size_t b) { return isLess(keys[a], keys[b]); });
  return List<Word>::generate(cx.scratch(), list.size(), [&](size_t i) { return list[order[i]]; });
}

bool hasNaN(List<double> list) {
  return llvm::any_of(list.array(), [](double element) { return std::isnan(element); });
}

/// What `map` gives for each element in turn, unless it declines for one.
template <typename Map> std::optional<List<int64_t>> mapInts(MatchContext& cx, List<int64_t> list, Map map) {
  llvm::SmallVector<int64_t, 16> results;
  for (const int64_t element : list) {
    const std::optional<int64_t> result = map(element);
    if (!result)
      return std::nullopt;
    results.push_back(*result);
  }
  return List<int64_t>::copy(cx.scratch(), results);
}

/// How many steps fit from `start` up to but not including `stop`. Unsigned, so that nothing overflows.
uint64_t stepCount(int64_t start, int64_t stop, int64_t step) {
  if (step > 0 ? start >= stop : start <= stop)
    return 0;
  const uint64_t distance = static_cast<uint64_t>(std::max(start, stop)) - std::min(start, stop);
  const uint64_t stride = step > 0 ? step : -static_cast<uint64_t>(step);
  return (distance - 1) / stride + 1;
}

} // namespace

Places placesOfSlice(MatchContext& cx, int64_t size, Opt<int64_t> start, Opt<int64_t> stop, int64_t step) {
  // The usual slice needs none of the algebra of sizes.
  if (const int64_t first = unwrap(start).value_or(0), end = unwrap(stop).value_or(size);
      step == 1 && 0 <= first && first < end && end <= size)
    return {first, static_cast<size_t>(end - first)};
  const auto bound = [](Opt<int64_t> given) {
    const std::optional<int64_t> index = unwrap(given);
    return index ? std::optional(geometry::sliceBound(*index)) : std::nullopt;
  };
  const geometry::Span span =
      geometry::sliceAxis(Dim::number(size), {bound(start), bound(stop), step}, cx.dims());
  if (!span.length.isNumber() || span.length.value() == 0)
    return {};
  return {span.start.value(), static_cast<size_t>(span.length.value())};
}

bool untyped::append(MatchContext& cx, ListBuffer& buffer, Word element) {
  if (!cx.admits(&Limits::list, buffer.size + 1))
    return false;
  if (buffer.size == buffer.capacity) {
    buffer.capacity = std::max<size_t>(8, 2 * buffer.capacity);
    Word* grown = cx.scratch().Allocate<Word>(buffer.capacity);
    std::copy_n(buffer.cells, buffer.size, grown);
    buffer.cells = grown;
  }
  buffer.cells[buffer.size++] = element;
  return true;
}

/// The cells of the buffer are laid out as a list, with the length first.
std::optional<List<Word>> untyped::extend(MatchContext& cx, List<Word> list, List<Word> more,
                                          ListBuffer& buffer) {
  const size_t size = list.size() + more.size();
  if (!cx.admits(&Limits::list, size))
    return std::nullopt;
  if (toWord(list) != toWord(buffer.cells) || size > buffer.capacity) {
    buffer.capacity = 2 * size;
    buffer.cells = cx.scratch().Allocate<Word>(1 + buffer.capacity);
    llvm::copy(list.array(), buffer.cells + 1);
  }
  llvm::copy(more.array(), buffer.cells + 1 + list.size());
  buffer.cells[0] = Word{size};
  return fromWord<List<Word>>(toWord(buffer.cells));
}

std::optional<int64_t> starLength(MatchContext& cx, int64_t length) {
  // An op may be about to get that many results.
  constexpr size_t stepsPerElement = sizeof(Value) / sizeof(Word);
  const bool fits = length >= 0 && cx.admits(&Limits::list, length) &&
                    cx.spend(llvm::SaturatingMultiply<size_t>(length, stepsPerElement));
  return fits ? std::optional(length) : std::nullopt;
}

List<Word> untyped::reversed(MatchContext& cx, List<Word> list) {
  return List<Word>::generate(cx.scratch(), list.size(), [&](size_t i) { return list[list.size() - 1 - i]; });
}

List<Word> untyped::zip(MatchContext& cx, std::initializer_list<List<Word>> lists) {
  size_t shortest = SIZE_MAX;
  for (const List<Word> list : lists)
    shortest = std::min(shortest, list.size());
  return List<Word>::generate(cx.scratch(), shortest, [&](size_t row) {
    return toWord(
        List<Word>::generate(cx.scratch(), lists.size(), [&](size_t i) { return lists.begin()[i][row]; }));
  });
}

std::optional<List<Word>> untyped::joinLists(MatchContext& cx, List<Word> a, List<Word> b) {
  if (!cx.admits(&Limits::list, a.size() + b.size()))
    return std::nullopt;
  return List<Word>::generate(cx.scratch(), a.size() + b.size(),
                              [&](size_t i) { return i < a.size() ? a[i] : b[i - a.size()]; });
}

std::optional<List<Word>> untyped::repeat(MatchContext& cx, List<Word> list, int64_t count) {
  if (count <= 0 || list.empty())
    return List<Word>();
  if (!cx.admits(&Limits::list, llvm::SaturatingMultiply<size_t>(count, list.size())))
    return std::nullopt;
  return List<Word>::generate(cx.scratch(), list.size() * count,
                              [&](size_t i) { return list[i % list.size()]; });
}

std::optional<List<Word>> untyped::slice(MatchContext& cx, List<Word> list, Opt<int64_t> start,
                                         Opt<int64_t> stop, int64_t step) {
  if (step == 0)
    return std::nullopt;
  const Places places = placesOfSlice(cx, length(list), start, stop, step);
  return List<Word>::generate(cx.scratch(), places.count,
                              [&](size_t i) { return list[places.start + i * step]; });
}

std::optional<List<Word>> untyped::sortedBy(MatchContext& cx, List<Word> list, List<int64_t> keys) {
  return orderBy(cx, list, keys, std::less<>());
}

std::optional<List<Word>> untyped::sortedBy(MatchContext& cx, List<Word> list, List<double> keys) {
  return hasNaN(keys) ? std::nullopt : orderBy(cx, list, keys, std::less<>());
}

std::optional<List<Word>> untyped::sortedBy(MatchContext& cx, List<Word> list, List<Text> keys) {
  return orderBy(cx, list, keys, [](Text a, Text b) { return a.str() < b.str(); });
}

std::optional<List<int64_t>> rangeBy(MatchContext& cx, int64_t start, int64_t stop, int64_t step) {
  if (step == 0 || !cx.admits(&Limits::list, stepCount(start, stop, step)))
    return std::nullopt;
  return List<int64_t>::generate(cx.scratch(), stepCount(start, stop, step),
                                 [&](size_t i) { return static_cast<int64_t>(start + i * step); });
}

bool lessInts(List<int64_t> a, List<int64_t> b) {
  return std::ranges::lexicographical_compare(a.array(), b.array());
}

std::optional<int64_t> indexOf(List<int64_t> list, int64_t element) {
  const int64_t index = llvm::find(list.array(), element) - list.array().begin();
  return index < length(list) ? std::optional(index) : std::nullopt;
}

List<int64_t> sortedInts(MatchContext& cx, List<int64_t> list) { return sorted(cx, list, std::less<>()); }

std::optional<List<double>> sortedFloats(MatchContext& cx, List<double> list) {
  if (hasNaN(list))
    return std::nullopt;
  return sorted(cx, list, std::less<>());
}

List<Text> sortedStrings(MatchContext& cx, List<Text> list) {
  return sorted(cx, list, [](Text a, Text b) { return a.str() < b.str(); });
}

std::optional<int64_t> axisFromFront(int64_t axis, int64_t rank) {
  if (rank < 0 || axis < -rank || axis >= rank)
    return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

std::optional<List<int64_t>> axesFromFront(MatchContext& cx, List<int64_t> axes, int64_t rank) {
  return mapInts(cx, axes, [&](int64_t axis) { return axisFromFront(axis, rank); });
}

int64_t countTrue(List<bool> list) { return std::count(list.begin(), list.end(), true); }

std::optional<List<int64_t>> runningSums(MatchContext& cx, List<int64_t> list) {
  std::optional<int64_t> total = 0;
  return mapInts(cx, list, [&](int64_t element) { return total = addInts(*total, element); });
}

std::optional<int64_t> sumInts(MatchContext& cx, List<int64_t> list) {
  return fold<addInts>(cx, int64_t{0}, list);
}
std::optional<double> sumFloats(MatchContext& cx, List<double> list) {
  return fold<addFloats>(cx, 0.0, list);
}
std::optional<Dim> sumDims(MatchContext& cx, List<Dim> list) {
  return fold<addDims>(cx, Dim::number(0), list);
}
std::optional<int64_t> productInts(MatchContext& cx, List<int64_t> list) {
  return fold<multiplyInts>(cx, int64_t{1}, list);
}
std::optional<double> productFloats(MatchContext& cx, List<double> list) {
  return fold<multiplyFloats>(cx, 1.0, list);
}
std::optional<Dim> productDims(MatchContext& cx, List<Dim> list) {
  return fold<multiplyDims>(cx, Dim::number(1), list);
}
std::optional<int64_t> minInts(MatchContext& cx, List<int64_t> list) {
  return reduce<lesser<int64_t>>(cx, list);
}
std::optional<double> minFloats(MatchContext& cx, List<double> list) {
  return reduce<lesser<double>>(cx, list);
}
std::optional<Dim> minDims(MatchContext& cx, List<Dim> list) { return reduce<lesserDim>(cx, list); }
std::optional<int64_t> maxInts(MatchContext& cx, List<int64_t> list) {
  return reduce<greater<int64_t>>(cx, list);
}
std::optional<double> maxFloats(MatchContext& cx, List<double> list) {
  return reduce<greater<double>>(cx, list);
}
std::optional<Dim> maxDims(MatchContext& cx, List<Dim> list) { return reduce<greaterDim>(cx, list); }

} // namespace rulec::builtins
