#include "runtime/io/zip/directory.h"

#include "runtime/support/error.h"

#include <llvm/Support/Endian.h>

#include <zlib.h>

namespace rulec::zip {
namespace {

using llvm::support::endian::read16le;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

llvm::Error damaged() { return failure("it is truncated, or is not a zip archive"); }

void widen(Entry& entry, llvm::StringRef fields) {
  while (fields.size() >= 4) {
    llvm::StringRef body = fields.substr(4, read16le(fields.data() + 2));
    const bool isZip64 = read16le(fields.data()) == zip64FieldId;
    fields = fields.drop_front(4 + body.size());
    for (uint64_t* number : {&entry.size, &entry.packedSize, &entry.offset})
      if (isZip64 && *number == UINT32_MAX && body.size() >= sizeof(uint64_t)) {
        *number = read64le(body.data());
        body = body.drop_front(sizeof(uint64_t));
      }
  }
}

/// Takes a central header from the front of `rest`, which is the end of `file`.
Entry takeEntry(llvm::StringRef& rest, llvm::StringRef file) {
  const char* const header = rest.data();
  const size_t nameSize = read16le(header + 28);
  const size_t fieldsSize = read16le(header + 30);
  const size_t commentSize = read16le(header + 32);
  Entry entry{.name = rest.substr(centralHeader.size, nameSize),
              .position = file.size() - rest.size(),
              .isEncrypted = (read16le(header + 8) & 1) != 0,
              .method = read16le(header + 10),
              .checksum = read32le(header + 16),
              .packedSize = read32le(header + 20),
              .size = read32le(header + 24),
              .offset = read32le(header + memberOffsetField),
              .time = read32le(header + 12),
              .comment = rest.substr(centralHeader.size + nameSize + fieldsSize, commentSize)};
  widen(entry, rest.substr(centralHeader.size + nameSize, fieldsSize));
  rest = rest.substr(centralHeader.size + nameSize + fieldsSize + commentSize);
  return entry;
}

} // namespace

llvm::Expected<Directory> readDirectory(llvm::StringRef file) {
  // Only a comment follows the end record.
  const llvm::StringRef tail = file.take_back(endRecord.size + UINT16_MAX);
  const llvm::StringRef end = tail.substr(tail.rfind(endRecord.signature));
  if (!endRecord.starts(end))
    return damaged();
  Directory directory;
  directory.position = read32le(end.data() + directoryOffsetField);
  directory.endPosition = file.size() - end.size();
  directory.comment = end.substr(endRecord.size, read16le(end.data() + 20));
  uint64_t count = read16le(end.data() + 10);

  const llvm::StringRef locator = file.drop_back(end.size()).take_back(end64Locator.size);
  directory.isZip64 = end64Locator.starts(locator);
  if (directory.isZip64) {
    const llvm::StringRef end64 = file.substr(read64le(locator.data() + 8));
    if (!end64Record.starts(end64))
      return damaged();
    count = read64le(end64.data() + 32);
    directory.position = read64le(end64.data() + 48);
  }

  // Members that share their bytes would make a small archive take any time and memory.
  uint64_t unclaimed = file.size();
  for (llvm::StringRef rest = file.substr(directory.position); directory.entries.size() < count;) {
    if (!centralHeader.starts(rest))
      return damaged();
    const Entry& entry = directory.entries.emplace_back(takeEntry(rest, file));
    if (entry.packedSize > unclaimed)
      return failure("its members claim more bytes than it has");
    unclaimed -= entry.packedSize;
  }
  return directory;
}

uint32_t checksum(llvm::StringRef bytes) { return crc32_z(0, bytes.bytes_begin(), bytes.size()); }

} // namespace rulec::zip
