#pragma once

#include <llvm/ADT/ArrayRef.h>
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

/// While one exists, the large block that its thread has freed last serves the next request of that size.
/// Rules compute one weight after another through temporaries of the same size, and fresh memory takes longer
/// to clear than to fill. Any other large request frees the block, so it hardly adds to the peak.
class BlockRecycler {
public:
  BlockRecycler();
  BlockRecycler(const BlockRecycler&) = delete;
  BlockRecycler& operator=(const BlockRecycler&) = delete;
  ~BlockRecycler();

private:
  friend class HugePageAllocator;

  /// Frees the spare that it had.
  void keep(llvm::MutableArrayRef<char> block);

  BlockRecycler* outer_;
  llvm::MutableArrayRef<char> spare_;
};

/// Its blocks double in size after every fourth.
using HugePageArena = llvm::BumpPtrAllocatorImpl<HugePageAllocator, 16384, 16384, 4>;

} // namespace rulec
