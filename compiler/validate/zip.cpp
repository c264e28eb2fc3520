#include "compiler/validate/zip.h"

#include "runtime/support/error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DataExtractor.h>

#define ZLIB_CONST
#include <zlib.h>

namespace rulec::validate {
namespace {

constexpr uint16_t stored = 0;
constexpr uint16_t deflated = 8;

/// Reads little-endian fields. Past the end it gives zeros, which the signatures and checksums then expose.
class Scanner {
public:
  Scanner(llvm::StringRef bytes, uint64_t offset) : rest_(bytes.substr(offset)) {}

  llvm::StringRef take(uint64_t size) { return std::exchange(rest_, rest_.substr(size)).substr(0, size); }
  uint64_t number(unsigned size) {
    uint64_t offset = 0;
    return llvm::DataExtractor(take(size), /*IsLittleEndian=*/true, /*AddressSize=*/0)
        .getUnsigned(&offset, size);
  }
  bool isDone() const { return rest_.empty(); }

private:
  llvm::StringRef rest_;
};

struct Entry {
  llvm::StringRef name;
  uint64_t method = 0;
  uint64_t checksum = 0;
  uint64_t packedSize = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
};

llvm::Error damaged() { return failure("it is truncated, or is not a zip archive"); }

/// Where a size or the offset needs 64 bits, it stands in an extra field.
void widen(Entry& entry, llvm::StringRef extraFields) {
  constexpr uint64_t zip64Tag = 1;
  for (Scanner fields(extraFields, 0); !fields.isDone();) {
    const uint64_t tag = fields.number(2);
    Scanner field(fields.take(fields.number(2)), 0);
    for (uint64_t* number : {&entry.size, &entry.packedSize, &entry.offset})
      if (tag == zip64Tag && *number == UINT32_MAX)
        *number = field.number(8);
  }
}

llvm::Expected<std::vector<Entry>> readDirectory(llvm::StringRef archive) {
  constexpr size_t endSize = 22;
  constexpr size_t locatorSize = 20;
  const size_t end = archive.rfind("PK\5\6");
  if (end == llvm::StringRef::npos || archive.size() - end < endSize)
    return damaged();
  uint64_t count = Scanner(archive, end + 10).number(2);
  uint64_t start = Scanner(archive, end + 16).number(4);
  if (end >= locatorSize && archive.substr(end - locatorSize).starts_with("PK\6\7")) {
    const llvm::StringRef wideEnd = archive.substr(Scanner(archive, end - locatorSize + 8).number(8));
    if (!wideEnd.starts_with("PK\6\6"))
      return damaged();
    count = Scanner(wideEnd, 32).number(8);
    start = Scanner(wideEnd, 48).number(8);
  }

  std::vector<Entry> entries;
  for (Scanner directory(archive, start); entries.size() < count;) {
    constexpr size_t headerSize = 46;
    const llvm::StringRef header = directory.take(headerSize);
    if (header.size() < headerSize || !header.starts_with("PK\1\2"))
      return damaged();
    const auto field = [&](uint64_t offset, unsigned size) { return Scanner(header, offset).number(size); };
    entries.push_back({.name = directory.take(field(28, 2)),
                       .method = field(10, 2),
                       .checksum = field(16, 4),
                       .packedSize = field(20, 4),
                       .size = field(24, 4),
                       .offset = field(42, 4)});
    widen(entries.back(), directory.take(field(30, 2)));
    directory.take(field(32, 2));
  }
  return entries;
}

/// The result grows with what is really there, and stops soon after `limit`. Damage cuts it short.
std::string inflateAll(llvm::StringRef packed, uint64_t limit) {
  constexpr size_t chunkSize = size_t{1} << 16;
  std::string bytes;
  std::vector<Bytef> buffer(chunkSize);
  z_stream stream{};
  int status = inflateInit2(&stream, -MAX_WBITS);
  const llvm::scope_exit release([&] { inflateEnd(&stream); });
  while (status == Z_OK && bytes.size() <= limit) {
    const llvm::StringRef chunk = packed.take_front(chunkSize);
    stream.next_in = chunk.bytes_begin();
    stream.avail_in = chunk.size();
    stream.next_out = buffer.data();
    stream.avail_out = chunkSize;
    status = inflate(&stream, Z_NO_FLUSH);
    packed = packed.drop_front(chunk.size() - stream.avail_in);
    bytes += llvm::toStringRef(llvm::ArrayRef(buffer).drop_back(stream.avail_out));
  }
  return bytes;
}

llvm::Expected<std::string> extract(llvm::StringRef archive, const Entry& entry) {
  if (entry.method != stored && entry.method != deflated)
    return failure("its member {:?} is compressed by another method than deflate", entry.name);
  Scanner local(archive, entry.offset);
  if (!local.take(26).starts_with("PK\3\4"))
    return damaged();
  const uint64_t nameSize = local.number(2);
  local.take(nameSize + local.number(2));
  const llvm::StringRef packed = local.take(entry.packedSize);

  std::string bytes = entry.method == stored ? packed.str() : inflateAll(packed, entry.size);
  if (bytes.size() != entry.size ||
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != entry.checksum)
    return failure("its member {:?} is damaged", entry.name);
  return bytes;
}

} // namespace

llvm::Expected<std::vector<ZipMember>> unzip(llvm::StringRef archive) {
  llvm::Expected<std::vector<Entry>> entries = readDirectory(archive);
  if (!entries)
    return entries.takeError();
  std::vector<ZipMember> members;
  for (const Entry& entry : *entries) {
    members.push_back({entry.name.str(), {}});
    if (llvm::Error error = extract(archive, entry).moveInto(members.back().bytes))
      return error;
  }
  return members;
}

} // namespace rulec::validate
