// The memory that tensors own.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>

namespace rulec {

/// Uninitialized, and aligned for any dtype.
std::shared_ptr<char[]> allocateElements(size_t size);

/// While one exists, the large block of elements that its thread has freed last serves the next request of
/// that size. Rules compute one weight after another through temporaries of the same size, and fresh memory
/// takes longer to clear than to fill. Any other large request frees the block, so it hardly adds to the
/// peak.
class ElementRecycler {
public:
  ElementRecycler();
  ElementRecycler(const ElementRecycler&) = delete;
  ElementRecycler& operator=(const ElementRecycler&) = delete;
  ~ElementRecycler();

  /// Null unless the spare has that size. Either way there is no spare afterwards.
  char* take(size_t size);
  /// Frees the spare that it had.
  void keep(llvm::MutableArrayRef<char> block);

private:
  ElementRecycler* outer_;
  llvm::MutableArrayRef<char> spare_;
};

} // namespace rulec
