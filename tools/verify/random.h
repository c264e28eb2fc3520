#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace rulec::verify {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same everywhere.
/// No call may draw in two of its arguments, since compilers evaluate those in different orders.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
    return bits ^ (bits >> 31);
  }
  /// 0 if `count` is.
  size_t below(size_t count) { return count == 0 ? 0 : next() % count; }
  /// Includes both. `low` if there is nothing between them.
  int64_t between(int64_t low, int64_t high) {
    return high <= low ? low : low + static_cast<int64_t>(below(high - low + 1));
  }
  bool chance(unsigned percent) { return below(100) < percent; }

  /// `options` must not be empty.
  template <typename Range> decltype(auto) pick(Range& options) { return options[below(std::size(options))]; }
  template <typename T> T oneOf(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

private:
  uint64_t state_;
};

} // namespace rulec::verify
