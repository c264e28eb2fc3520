#pragma once

#include "runtime/support/huge_page_arena.h"

#include <cstdint>
#include <utility>

namespace rulec {

/// Records that refer to each other by numbers, which take half the room of pointers. The numbers start at 1,
/// so that 0 is none. Those of released records form a list through `T::next`, and are given out again.
template <typename T> class Pool {
public:
  /// A record moves when another is added.
  T& operator[](uint32_t number) { return records_[number]; }
  const T& operator[](uint32_t number) const { return records_[number]; }

  uint32_t add(const T& record) {
    if (firstFree_ == 0) {
      records_.push_back(record);
      return records_.size() - 1;
    }
    const uint32_t number = firstFree_;
    firstFree_ = std::exchange(records_[number], record).next;
    return number;
  }

  /// Returns what was its `next`.
  uint32_t release(uint32_t number) {
    return std::exchange(records_[number].next, std::exchange(firstFree_, number));
  }

  /// One more than the largest number.
  size_t limit() const { return records_.size(); }

private:
  HugePageVector<T> records_{T()};
  uint32_t firstFree_ = 0;
};

} // namespace rulec
