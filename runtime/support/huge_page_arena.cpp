#include "runtime/support/huge_page_arena.h"

#include <memory>
#include <sys/mman.h>

namespace rulec {
namespace {

constexpr size_t hugePage = size_t{2} << 20;

size_t alignmentFor(size_t size, size_t alignment) { return size >= hugePage ? hugePage : alignment; }

} // namespace

void preferHugePages(void* block, size_t size) {
  if (std::align(hugePage, hugePage, block, size))
    madvise(block, size, MADV_HUGEPAGE);
}

void* HugePageAllocator::Allocate(size_t size, size_t alignment) {
  void* block = llvm::allocate_buffer(size, alignmentFor(size, alignment));
  preferHugePages(block, size);
  return block;
}

void HugePageAllocator::Deallocate(const void* block, size_t size, size_t alignment) {
  llvm::deallocate_buffer(const_cast<void*>(block), size, alignmentFor(size, alignment));
}

} // namespace rulec
