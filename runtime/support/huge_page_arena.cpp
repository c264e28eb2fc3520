#include "runtime/support/huge_page_arena.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Process.h>

#include <sys/mman.h>
#include <utility>

namespace rulec {
namespace {

constexpr size_t hugePage = size_t{2} << 20;

size_t inWholePages(size_t size) { return llvm::alignTo(size, llvm::sys::Process::getPageSizeEstimate()); }

thread_local BlockRecycler* recycler = nullptr;

} // namespace

BlockRecycler::BlockRecycler() : outer_(std::exchange(recycler, this)) {}

BlockRecycler::~BlockRecycler() {
  keep({});
  recycler = outer_;
}

void BlockRecycler::keep(llvm::MutableArrayRef<char> block) {
  if (!spare_.empty())
    munmap(spare_.data(), spare_.size());
  spare_ = block;
}

// A large block is a mapping of its own. On the heap, the advice would outlast the block and apply to
// whatever the program puts there next.
void* HugePageAllocator::Allocate(size_t size, size_t alignment) {
  if (size < hugePage)
    return llvm::allocate_buffer(size, alignment);
  if (recycler && recycler->spare_.size() == size)
    return std::exchange(recycler->spare_, {}).data();
  if (recycler)
    recycler->keep({});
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
  if (recycler)
    recycler->keep({static_cast<char*>(const_cast<void*>(block)), size});
  else
    munmap(const_cast<void*>(block), size);
}

} // namespace rulec
