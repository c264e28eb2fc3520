#pragma once

#include <llvm/Support/Allocator.h>

#include <vector>

namespace rulec {

/// Asks for huge pages for large blocks, which saves most page faults and misses of the address cache.
class HugePageAllocator : public llvm::AllocatorBase<HugePageAllocator> {
public:
  /// A block of this size is large.
  static constexpr size_t hugePage = size_t{2} << 20;

  // NOLINTBEGIN(readability-identifier-naming)
  static void* Allocate(size_t size, size_t alignment);
  static void Deallocate(const void* block, size_t size, size_t alignment);
  // NOLINTEND(readability-identifier-naming)
};

/// For a large table that is read at random.
template <typename T> struct HugePageVectorAllocator {
  using value_type = T;

  HugePageVectorAllocator() = default;
  template <typename Other> explicit HugePageVectorAllocator(HugePageVectorAllocator<Other> /*other*/) {}

  static T* allocate(size_t count) {
    return static_cast<T*>(HugePageAllocator::Allocate(count * sizeof(T), alignof(T)));
  }
  static void deallocate(T* block, size_t count) {
    HugePageAllocator::Deallocate(static_cast<void*>(block), count * sizeof(T), alignof(T));
  }
  bool operator==(const HugePageVectorAllocator&) const = default;
};
template <typename T> using HugePageVector = std::vector<T, HugePageVectorAllocator<T>>;

/// Its blocks double in size after every fourth.
using HugePageArena = llvm::BumpPtrAllocatorImpl<HugePageAllocator, 16384, 16384, 4>;

} // namespace rulec
