#include "runtime/io/zip/directory.h"
#include "runtime/io/zip/zip.h"

#include <llvm/Support/EndianStream.h>

namespace rulec::zip {
namespace {

/// pnnx's reader expects the field to be complete, whichever of its numbers are needed.
constexpr uint16_t zip64FieldSize = 28;

class ArchiveWriter {
public:
  ArchiveWriter(llvm::raw_ostream& out, bool isZip64) : out_(out), start_(out.tell()), isZip64_(isZip64) {}

  void write(const StoredArchive& archive) {
    std::vector<Header> headers;
    for (const auto& [name, bytes] : archive.entries) {
      const Header& header = headers.emplace_back(
          Header{name, bytes.size(), position(), checksum(bytes), archive.notes.members.lookup(name)});
      out_ << localHeader.signature;
      putDescription(header);
      putNameAndField(header, 0);
      out_ << bytes;
    }
    const uint64_t directory = position();
    for (const Header& header : headers) {
      out_ << centralHeader.signature;
      put<uint16_t>(0); // The version that made it.
      putDescription(header);
      put<uint16_t>(header.note.comment.size());
      putNarrow<uint16_t>(0); // The disk.
      out_.write_zeros(6);    // File attributes.
      putNarrow<uint32_t>(header.offset);
      putNameAndField(header, header.offset);
      out_ << header.note.comment;
    }
    putEnd(headers.size(), directory, position() - directory);
    put<uint16_t>(archive.notes.comment.size());
    out_ << archive.notes.comment;
  }

private:
  struct Header {
    llvm::StringRef name;
    uint64_t size;
    uint64_t offset;
    uint32_t checksum;
    Notes::OfMember note;
  };

  uint64_t position() const { return out_.tell() - start_; }

  template <typename T> void put(uint64_t value) {
    llvm::support::endian::write(out_, static_cast<T>(value), llvm::endianness::little);
  }
  /// A number that ZIP64 has elsewhere.
  template <typename T> void putNarrow(uint64_t value) { put<T>(isZip64_ ? UINT64_MAX : value); }

  void putDescription(const Header& header) {
    out_.write_zeros(6); // The version needed, flags and method.
    put<uint32_t>(header.note.time);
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
      out_ << end64Record.signature;
      put<uint64_t>(end64Record.size - 12); // What follows this number.
      out_.write_zeros(12);                 // Versions and disks.
      for (const uint64_t number : {count, count, directorySize, directory})
        put<uint64_t>(number);
      out_ << end64Locator.signature;
      put<uint32_t>(0); // The disk.
      put<uint64_t>(end64);
      put<uint32_t>(1); // The number of disks.
    }
    out_ << endRecord.signature;
    putNarrow<uint32_t>(0); // Two disks.
    putNarrow<uint16_t>(count);
    putNarrow<uint16_t>(count);
    putNarrow<uint32_t>(directorySize);
    putNarrow<uint32_t>(directory);
  }

  llvm::raw_ostream& out_;
  uint64_t start_;
  bool isZip64_;
};

} // namespace

void writeStored(const StoredArchive& archive, llvm::raw_ostream& out) {
  uint64_t plainSize = 0;
  for (const auto& [name, bytes] : archive.entries)
    plainSize += localHeader.size + centralHeader.size + (2 * name.size()) + bytes.size() +
                 archive.notes.members.lookup(name).comment.size();
  const bool isLarge = plainSize >= UINT32_MAX || archive.entries.size() >= UINT16_MAX;
  ArchiveWriter(out, archive.isZip64 || isLarge).write(archive);
}

} // namespace rulec::zip
