// Python's lists and tuples. The templates only add types: the work is done on words.
#pragma once

#include "runtime/engine/builtins/optionals.h"

namespace rulec::builtins {

template <typename... Fields> struct Tuple {
  List<Word> fields;
};

/// A list that is being collected.
struct ListBuffer {
  Word* cells = nullptr;
  size_t size = 0;
  size_t capacity = 0;
};

/// Which of `size` places `start:stop:step` takes. The step must not be 0.
struct Places {
  int64_t start = 0;
  size_t count = 0;
};
Places placesOfSlice(MatchContext& cx, int64_t size, Opt<int64_t> start, Opt<int64_t> stop, int64_t step);

namespace untyped {

template <typename T> List<Word> words(List<T> list) { return fromWord<List<Word>>(toWord(list)); }
template <typename T> List<T> typed(List<Word> list) { return fromWord<List<T>>(toWord(list)); }
template <typename T> std::optional<List<T>> typed(std::optional<List<Word>> list) {
  return list ? std::optional(typed<T>(*list)) : std::nullopt;
}

bool append(MatchContext& cx, ListBuffer& buffer, Word element);
std::optional<List<Word>> extend(MatchContext& cx, List<Word> list, List<Word> more, ListBuffer& buffer);
List<Word> reversed(MatchContext& cx, List<Word> list);
List<Word> zip(MatchContext& cx, std::initializer_list<List<Word>> lists);
std::optional<List<Word>> joinLists(MatchContext& cx, List<Word> a, List<Word> b);
std::optional<List<Word>> repeat(MatchContext& cx, List<Word> list, int64_t count);
std::optional<List<Word>> slice(MatchContext& cx, List<Word> list, Opt<int64_t> start, Opt<int64_t> stop,
                                int64_t step);
std::optional<List<Word>> sortedBy(MatchContext& cx, List<Word> list, List<int64_t> keys);
std::optional<List<Word>> sortedBy(MatchContext& cx, List<Word> list, List<double> keys);
std::optional<List<Word>> sortedBy(MatchContext& cx, List<Word> list, List<Text> keys);

} // namespace untyped

template <typename T> List<T> makeList(MatchContext& cx, std::initializer_list<T> elements) {
  return List<T>::generate(cx.scratch(), elements.size(), [&](size_t i) { return elements.begin()[i]; });
}

/// Each turn of a loop begins with this, and so does a helper that calls others.
inline bool step(MatchContext& cx, int64_t cost) { return cx.spend(cost); }

inline ListBuffer* startList(MatchContext& cx) { return new (cx.scratch()) ListBuffer; }
template <typename T> bool append(MatchContext& cx, ListBuffer* buffer, T element) {
  return untyped::append(cx, *buffer, toWord(element));
}
template <typename Result> Result finishList(MatchContext& cx, ListBuffer* buffer) {
  return fromWord<Result>(toWord(List<Word>::copy(cx.scratch(), {buffer->cells, buffer->size})));
}

template <typename T>
std::optional<List<T>> extend(MatchContext& cx, List<T> list, List<T> more, ListBuffer* buffer) {
  return untyped::typed<T>(untyped::extend(cx, untyped::words(list), untyped::words(more), *buffer));
}

std::optional<int64_t> starLength(MatchContext& cx, int64_t length);
inline std::optional<bool> requireFound(bool isFound) { return isFound ? std::optional(true) : std::nullopt; }

template <typename T> int64_t length(List<T> list) { return static_cast<int64_t>(list.size()); }

template <typename T> std::optional<T> at(List<T> list, int64_t index) {
  const auto position = static_cast<size_t>(index < 0 ? index + length(list) : index);
  return position < list.size() ? std::optional(list[position]) : std::nullopt;
}

template <typename Result, typename AnyTuple> Result field(AnyTuple tuple, int64_t index) {
  return fromWord<Result>(fromWord<List<Word>>(toWord(tuple))[index]);
}

template <typename T>
std::optional<List<T>> slice(MatchContext& cx, List<T> list, Opt<int64_t> start, Opt<int64_t> stop,
                             int64_t step) {
  return untyped::typed<T>(untyped::slice(cx, untyped::words(list), start, stop, step));
}
template <typename T> std::optional<List<T>> joinLists(MatchContext& cx, List<T> a, List<T> b) {
  return untyped::typed<T>(untyped::joinLists(cx, untyped::words(a), untyped::words(b)));
}
template <typename T> std::optional<List<T>> repeat(MatchContext& cx, List<T> list, int64_t count) {
  return untyped::typed<T>(untyped::repeat(cx, untyped::words(list), count));
}
template <typename T> std::optional<List<T>> repeatAfter(MatchContext& cx, int64_t count, List<T> list) {
  return repeat(cx, list, count);
}
template <typename T> List<T> reversed(MatchContext& cx, List<T> list) {
  return untyped::typed<T>(untyped::reversed(cx, untyped::words(list)));
}
template <typename... Ts> List<Tuple<Ts...>> zip(MatchContext& cx, List<Ts>... lists) {
  return untyped::typed<Tuple<Ts...>>(untyped::zip(cx, {untyped::words(lists)...}));
}

std::optional<List<int64_t>> rangeBy(MatchContext& cx, int64_t start, int64_t stop, int64_t step);
inline std::optional<List<int64_t>> rangeFrom(MatchContext& cx, int64_t start, int64_t stop) {
  return rangeBy(cx, start, stop, 1);
}
inline std::optional<List<int64_t>> range(MatchContext& cx, int64_t stop) { return rangeBy(cx, 0, stop, 1); }

template <typename T> std::optional<List<Tuple<int64_t, T>>> enumerate(MatchContext& cx, List<T> list) {
  const std::optional<List<int64_t>> indices = range(cx, length(list));
  return indices ? std::optional(zip(cx, *indices, list)) : std::nullopt;
}

inline bool equalInts(List<int64_t> a, List<int64_t> b) { return a.array() == b.array(); }
bool lessInts(List<int64_t> a, List<int64_t> b);
inline bool lessEqualInts(List<int64_t> a, List<int64_t> b) { return !lessInts(b, a); }
std::optional<int64_t> indexOf(List<int64_t> list, int64_t element);

List<int64_t> sortedInts(MatchContext& cx, List<int64_t> list);
/// Declines on NaN, which has no place in the order.
std::optional<List<double>> sortedFloats(MatchContext& cx, List<double> list);
List<Text> sortedStrings(MatchContext& cx, List<Text> list);
/// Stable. Declines unless there is one key for each element, and none is NaN.
template <typename T, typename Key>
std::optional<List<T>> sortedBy(MatchContext& cx, List<T> list, List<Key> keys) {
  return untyped::typed<T>(untyped::sortedBy(cx, untyped::words(list), keys));
}

/// An axis counted from the front. These decline for one that the rank does not have.
std::optional<int64_t> axisFromFront(int64_t axis, int64_t rank);
std::optional<List<int64_t>> axesFromFront(MatchContext& cx, List<int64_t> axes, int64_t rank);

int64_t countTrue(List<bool> list);
std::optional<List<int64_t>> runningSums(MatchContext& cx, List<int64_t> list);
std::optional<int64_t> sumInts(MatchContext& cx, List<int64_t> list);
std::optional<double> sumFloats(MatchContext& cx, List<double> list);
std::optional<Dim> sumDims(MatchContext& cx, List<Dim> list);
std::optional<int64_t> productInts(MatchContext& cx, List<int64_t> list);
std::optional<double> productFloats(MatchContext& cx, List<double> list);
std::optional<Dim> productDims(MatchContext& cx, List<Dim> list);
std::optional<int64_t> minInts(MatchContext& cx, List<int64_t> list);
std::optional<double> minFloats(MatchContext& cx, List<double> list);
std::optional<Dim> minDims(MatchContext& cx, List<Dim> list);
std::optional<int64_t> maxInts(MatchContext& cx, List<int64_t> list);
std::optional<double> maxFloats(MatchContext& cx, List<double> list);
std::optional<Dim> maxDims(MatchContext& cx, List<Dim> list);

} // namespace rulec::builtins
