#include "tools/command/heap.h"

#include <llvm/Support/Alignment.h>
#include <llvm/Support/BuryPointer.h>

#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

namespace rulec::command {

void startHeapOnHugePages() {
  constexpr int hugePage = 2 << 20;
  // Enough for a usual model. One that a virtual machine has given back to its host takes 10 ms to clear.
  constexpr int reserve = 4 * hugePage;
  // A block of that size comes from the heap, and stays there when it is freed.
  mallopt(M_MMAP_THRESHOLD, reserve + hugePage);
  mallopt(M_TRIM_THRESHOLD, 2 * reserve);
  char* block = static_cast<char*>(std::malloc(reserve));
  if (!block)
    return;
  const size_t unaligned = llvm::offsetToAlignedAddr(block, llvm::Align(hugePage));
  madvise(block + unaligned, reserve - hugePage, MADV_HUGEPAGE);
  // The start of the block stays taken, and untouched, so that the next one lies on the first huge page.
  llvm::BuryPointer(std::realloc(block, unaligned));
}

} // namespace rulec::command
