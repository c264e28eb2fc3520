#include "runtime/tensor/element_memory.h"

#include "runtime/support/huge_page_arena.h"

#include <utility>

namespace rulec {
namespace {

constexpr size_t elementAlignment = alignof(std::max_align_t);

thread_local ElementRecycler* currentRecycler = nullptr;

ElementRecycler* recyclerFor(size_t size) {
  return size >= HugePageAllocator::hugePage ? currentRecycler : nullptr;
}

} // namespace

std::shared_ptr<char[]> allocateElements(size_t size) {
  const auto release = [size](char* block) {
    if (ElementRecycler* recycler = recyclerFor(size))
      recycler->keep({block, size});
    else
      HugePageAllocator::Deallocate(block, size, elementAlignment);
  };
  ElementRecycler* recycler = recyclerFor(size);
  char* spare = recycler ? recycler->take(size) : nullptr;
  return {spare ? spare : static_cast<char*>(HugePageAllocator::Allocate(size, elementAlignment)), release};
}

ElementRecycler::ElementRecycler() : outer_(std::exchange(currentRecycler, this)) {}

ElementRecycler::~ElementRecycler() {
  keep({});
  currentRecycler = outer_;
}

char* ElementRecycler::take(size_t size) {
  if (spare_.size() != size)
    keep({});
  return std::exchange(spare_, {}).data();
}

void ElementRecycler::keep(llvm::MutableArrayRef<char> block) {
  if (!spare_.empty())
    HugePageAllocator::Deallocate(spare_.data(), spare_.size(), elementAlignment);
  spare_ = block;
}

} // namespace rulec
