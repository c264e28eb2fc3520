#include "runtime/formats/pnnx/archive.h"

#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/EndianStream.h>

#include <zlib.h>

namespace rulec::pnnx {
namespace {

using llvm::support::endian::read16le;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

constexpr llvm::StringRef localSignature = "PK\3\4";
constexpr llvm::StringRef centralSignature = "PK\1\2";
constexpr llvm::StringRef endSignature = "PK\5\6";
constexpr llvm::StringRef end64Signature = "PK\6\6";
constexpr llvm::StringRef locatorSignature = "PK\6\7";

// The parts of fixed size, with their signatures.
constexpr size_t localSize = 30;
constexpr size_t centralSize = 46;
constexpr size_t endSize = 22;
constexpr size_t end64Size = 56;

constexpr uint16_t zip64FieldId = 1;
/// pnnx's reader expects the field to be complete, whichever of its numbers are needed.
constexpr uint16_t zip64FieldSize = 28;
constexpr uint16_t encryptedFlag = 1;
constexpr uint16_t sizesFollowFlag = 8;

uint32_t checksum(llvm::StringRef bytes) { return crc32_z(0, bytes.bytes_begin(), bytes.size()); }

/// The uncompressed size in the ZIP64 field, if `fields` has one.
std::optional<uint64_t> zip64Size(llvm::StringRef fields) {
  while (fields.size() >= 4) {
    const llvm::StringRef body = fields.substr(4, read16le(fields.data() + 2));
    if (read16le(fields.data()) == zip64FieldId && body.size() >= sizeof(uint64_t))
      return read64le(body.data());
    fields = fields.drop_front(4 + body.size());
  }
  return std::nullopt;
}

/// Takes an entry from the front of `rest`.
llvm::Error readEntry(llvm::StringRef& rest, Archive& archive) {
  if (rest.size() < localSize)
    return failure("the file ends inside a header");
  const char* header = rest.data();
  const size_t nameSize = read16le(header + 26);
  const size_t fieldsSize = read16le(header + 28);
  if (rest.size() < localSize + nameSize + fieldsSize)
    return failure("the file ends inside a header");
  const llvm::StringRef name = rest.substr(localSize, nameSize);
  if (read16le(header + 8) != 0 || (read16le(header + 6) & (encryptedFlag | sizesFollowFlag)) != 0)
    return failure("{:?} is compressed, encrypted or streamed, but PNNX stores weights as they are", name);

  uint64_t size = read32le(header + 22);
  if (size == UINT32_MAX)
    size = zip64Size(rest.substr(localSize + nameSize, fieldsSize)).value_or(size);
  const llvm::StringRef bytes = rest.substr(localSize + nameSize + fieldsSize, size);
  if (bytes.size() != size)
    return failure("{:?} has {} bytes, but the file ends after {} of them", name, size, bytes.size());
  if (checksum(bytes) != read32le(header + 14))
    return failure("{:?} does not match its checksum", name);
  if (!archive.entries.try_emplace(name, bytes).second)
    return failure("{:?} is there twice", name);
  rest = rest.drop_front(bytes.end() - rest.begin());
  return llvm::Error::success();
}

/// Takes the central directory from the front of `rest`, and counts what it lists.
size_t skipDirectory(llvm::StringRef& rest) {
  size_t count = 0;
  for (; rest.starts_with(centralSignature) && rest.size() >= centralSize; ++count)
    rest = rest.substr(centralSize + read16le(rest.data() + 28) + read16le(rest.data() + 30) +
                       read16le(rest.data() + 32));
  return count;
}

class ArchiveWriter {
public:
  ArchiveWriter(llvm::raw_ostream& out, bool isZip64) : out_(out), start_(out.tell()), isZip64_(isZip64) {}

  void write(const Archive& archive) {
    std::vector<Header> headers;
    for (const auto& [name, bytes] : archive.entries) {
      const Header& header = headers.emplace_back(Header{name, bytes.size(), position(), checksum(bytes)});
      out_ << localSignature;
      putDescription(header);
      putNameAndField(header, 0);
      out_ << bytes;
    }
    const uint64_t directory = position();
    for (const Header& header : headers) {
      out_ << centralSignature;
      put<uint16_t>(0); // The version that made it.
      putDescription(header);
      put<uint16_t>(0);       // The size of a comment.
      putNarrow<uint16_t>(0); // The disk.
      out_.write_zeros(6);    // File attributes.
      putNarrow<uint32_t>(header.offset);
      putNameAndField(header, header.offset);
    }
    putEnd(headers.size(), directory, position() - directory);
  }

private:
  struct Header {
    llvm::StringRef name;
    uint64_t size;
    uint64_t offset;
    uint32_t checksum;
  };

  uint64_t position() const { return out_.tell() - start_; }

  template <typename T> void put(uint64_t value) {
    llvm::support::endian::write(out_, static_cast<T>(value), llvm::endianness::little);
  }
  /// A number that ZIP64 has elsewhere.
  template <typename T> void putNarrow(uint64_t value) { put<T>(isZip64_ ? UINT64_MAX : value); }

  void putDescription(const Header& header) {
    out_.write_zeros(10); // The version needed, flags, method, time and date.
    put<uint32_t>(header.checksum);
    putNarrow<uint32_t>(header.size);
    putNarrow<uint32_t>(header.size);
    put<uint16_t>(header.name.size());
    put<uint16_t>(isZip64_ ? 4 + zip64FieldSize : 0);
  }

  void putNameAndField(const Header& header, uint64_t offset) {
    out_ << header.name;
    if (!isZip64_)
      return;
    put<uint16_t>(zip64FieldId);
    put<uint16_t>(zip64FieldSize);
    for (const uint64_t number : {header.size, header.size, offset})
      put<uint64_t>(number);
    put<uint32_t>(0); // The disk.
  }

  void putEnd(uint64_t count, uint64_t directory, uint64_t directorySize) {
    if (isZip64_) {
      const uint64_t end64 = position();
      out_ << end64Signature;
      put<uint64_t>(end64Size - 12); // What follows this number.
      out_.write_zeros(12);          // Versions and disks.
      for (const uint64_t number : {count, count, directorySize, directory})
        put<uint64_t>(number);
      out_ << locatorSignature;
      put<uint32_t>(0); // The disk.
      put<uint64_t>(end64);
      put<uint32_t>(1); // The number of disks.
    }
    out_ << endSignature;
    putNarrow<uint32_t>(0); // Two disks.
    putNarrow<uint16_t>(count);
    putNarrow<uint16_t>(count);
    putNarrow<uint32_t>(directorySize);
    putNarrow<uint32_t>(directory);
    put<uint16_t>(0); // The size of a comment.
  }

  llvm::raw_ostream& out_;
  uint64_t start_;
  bool isZip64_;
};

} // namespace

/// Goes by the header before each entry, as pnnx does. The directory only shows that nothing is missing.
llvm::Expected<Archive> readArchive(llvm::StringRef file) {
  if (!file.starts_with("PK"))
    return failure("it is not a zip archive");
  Archive archive;
  llvm::StringRef rest = file;
  while (rest.starts_with(localSignature))
    if (llvm::Error error = readEntry(rest, archive))
      return failure("at byte {}: {}", file.size() - rest.size(), toString(std::move(error)));

  const size_t directory = file.size() - rest.size();
  const size_t listed = skipDirectory(rest);
  archive.isZip64 = rest.starts_with(end64Signature);
  if (archive.isZip64)
    rest = rest.substr(rest.find(endSignature, end64Size));
  if (listed != archive.entries.size() || !rest.starts_with(endSignature) || rest.size() < endSize)
    return failure("at byte {}: the archive's directory is damaged or cut short", directory);
  return archive;
}

void writeArchive(const Archive& archive, llvm::raw_ostream& out) {
  uint64_t plainSize = 0;
  for (const auto& [name, bytes] : archive.entries)
    plainSize += localSize + centralSize + (2 * name.size()) + bytes.size();
  const bool isLarge = plainSize >= UINT32_MAX || archive.entries.size() >= UINT16_MAX;
  ArchiveWriter(out, archive.isZip64 || isLarge).write(archive);
}

} // namespace rulec::pnnx
