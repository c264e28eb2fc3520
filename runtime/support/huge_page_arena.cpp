#include "runtime/support/huge_page_arena.h"

#include <sys/mman.h>

namespace rulec {
namespace {

constexpr size_t hugePage = size_t{2} << 20;

size_t alignmentFor(size_t size, size_t alignment) { return size >= hugePage ? hugePage : alignment; }

} // namespace

void* HugePageAllocator::Allocate(size_t size, size_t alignment) {
  void* block = llvm::allocate_buffer(size, alignmentFor(size, alignment));
  if (size >= hugePage)
    madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void HugePageAllocator::Deallocate(const void* block, size_t size, size_t alignment) {
  llvm::deallocate_buffer(const_cast<void*>(block), size, alignmentFor(size, alignment));
}

} // namespace rulec
