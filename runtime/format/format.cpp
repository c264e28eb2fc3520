#include "runtime/format/format.h"

#include <llvm/Support/FileSystem.h>

namespace rulec {

uint64_t Format::sizeOnDisk(const Model& /*model*/, llvm::StringRef path) const {
  uint64_t size = 0;
  return llvm::sys::fs::file_size(path, size) ? 0 : size;
}

std::string Format::defaultOutput(llvm::StringRef input) const {
  return (input.drop_back(extension().size()) + ".opt" + input.take_back(extension().size())).str();
}

} // namespace rulec
