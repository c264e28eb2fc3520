#include "runtime/io/zip/directory.h"
#include "runtime/io/zip/zip.h"
#include "runtime/support/error.h"

#include <llvm/Support/Endian.h>

namespace rulec::zip {

bool isMovableTail(llvm::StringRef file, size_t from) {
  const std::optional<Directory> directory = llvm::expectedToOptional(readDirectory(file));
  if (!directory || directory->isZip64)
    return false;
  uint64_t start = std::min(directory->position, directory->endPosition);
  for (const Entry& entry : directory->entries)
    start = std::min(start, entry.offset);
  return start == file.find_first_not_of('\0', from);
}

llvm::Expected<std::string> moveTail(llvm::StringRef file, size_t from, size_t to) {
  std::string moved = file.drop_front(from).str();
  llvm::Expected<Directory> directory = readDirectory(file);
  if (!directory)
    return directory.takeError();
  if (to + moved.size() > UINT32_MAX)
    return failure("the zip archive at the end of the model needs ZIP64, and cannot be moved");

  const auto shift = [&](uint64_t field, uint64_t offset) {
    llvm::support::endian::write32le(&moved[field - from], offset - from + to);
  };
  for (const Entry& entry : directory->entries)
    shift(entry.position + memberOffsetField, entry.offset);
  shift(directory->endPosition + directoryOffsetField, directory->position);
  return moved;
}

} // namespace rulec::zip
