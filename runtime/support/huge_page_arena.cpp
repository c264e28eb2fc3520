#include "runtime/support/huge_page_arena.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Process.h>

#include <sys/mman.h>

namespace rulec {
namespace {

size_t inWholePages(size_t size) { return llvm::alignTo(size, llvm::sys::Process::getPageSizeEstimate()); }

} // namespace

// A large block is a mapping of its own. On the heap, the advice would outlast the block and apply to
// whatever the program puts there next.
void* HugePageAllocator::Allocate(size_t size, size_t alignment) {
  if (size < hugePage)
    return llvm::allocate_buffer(size, alignment);
  size = inWholePages(size);
  void* mapped = mmap(nullptr, size + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    llvm::report_bad_alloc_error("a large block cannot be mapped");
  const size_t excess = llvm::offsetToAlignedAddr(mapped, llvm::Align(hugePage));
  char* block = static_cast<char*>(mapped) + excess;
  if (excess > 0)
    munmap(mapped, excess);
  munmap(block + size, hugePage - excess);
  madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void HugePageAllocator::Deallocate(const void* block, size_t size, size_t alignment) {
  if (size < hugePage) {
    llvm::deallocate_buffer(const_cast<void*>(block), size, alignment);
    return;
  }
  // An arena poisons what it has not handed out, and the sanitizer does not see the mapping go.
  __asan_unpoison_memory_region(block, size);
  munmap(const_cast<void*>(block), size);
}

} // namespace rulec
