#pragma once

#include <llvm/Support/Allocator.h>

namespace rulec {

/// Asks for huge pages for large blocks, which saves most page faults and misses of the address cache.
class HugePageAllocator : public llvm::AllocatorBase<HugePageAllocator> {
public:
  // NOLINTBEGIN(readability-identifier-naming)
  static void* Allocate(size_t size, size_t alignment);
  static void Deallocate(const void* block, size_t size, size_t alignment);
  // NOLINTEND(readability-identifier-naming)
};

/// Its blocks double in size after every fourth.
using HugePageArena = llvm::BumpPtrAllocatorImpl<HugePageAllocator, 16384, 16384, 4>;

} // namespace rulec
