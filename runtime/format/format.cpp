#include "runtime/format/format.h"

#include <llvm/Support/FileSystem.h>

namespace rulec {

uint64_t Format::sizeOnDisk(const Model& /*model*/, llvm::StringRef path) const {
  uint64_t size = 0;
  return llvm::sys::fs::file_size(path, size) ? 0 : size;
}

} // namespace rulec
