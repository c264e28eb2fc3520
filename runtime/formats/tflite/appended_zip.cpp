#include "runtime/formats/tflite/appended_zip.h"

#include "runtime/support/error.h"

#include <llvm/Support/Endian.h>

namespace rulec::tflite_format {

using llvm::support::endian::read16le;
using llvm::support::endian::read32le;
using llvm::support::endian::write32le;

llvm::Expected<std::string> moveAppendedBytes(llvm::StringRef bytes, size_t from, size_t to) {
  constexpr size_t endRecordSize = 22;
  constexpr size_t zip64LocatorSize = 20;
  constexpr size_t entrySize = 46;

  if (bytes.find_first_not_of('\0') == llvm::StringRef::npos)
    return "";
  std::string moved = bytes.str();
  const size_t end = bytes.rfind("PK\5\6");
  if (end == llvm::StringRef::npos || bytes.size() - end < endRecordSize)
    return moved;
  if (bytes.take_front(end).take_back(zip64LocatorSize).starts_with("PK\6\7") ||
      to + bytes.size() > UINT32_MAX)
    return failure("the zip archive at the end of the model needs ZIP64, and cannot be moved");

  const size_t directorySize = read32le(&moved[end + 12]);
  const size_t directory = read32le(&moved[end + 16]);
  // An archive that counts from its own start can stand anywhere.
  if (directory < from || directory + directorySize != from + end)
    return moved;
  const auto shift = [&](char* offset) { write32le(offset, read32le(offset) - from + to); };
  for (size_t entry = directory - from; entry + entrySize <= end;) {
    char* fields = &moved[entry];
    shift(fields + 42);
    entry += entrySize + read16le(fields + 28) + read16le(fields + 30) + read16le(fields + 32);
  }
  shift(&moved[end + 16]);
  return moved;
}

} // namespace rulec::tflite_format
