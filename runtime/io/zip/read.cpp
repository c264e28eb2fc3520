#include "runtime/io/zip/directory.h"
#include "runtime/io/zip/zip.h"
#include "runtime/support/error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include <zlib.h>

namespace rulec::zip {
namespace {

constexpr uint16_t stored = 0;
constexpr uint16_t deflated = 8;

/// Damage cuts them short, which `verify` then exposes.
llvm::StringRef packedBytes(llvm::StringRef file, const Entry& entry) {
  using llvm::support::endian::read16le;
  const llvm::StringRef rest = file.substr(entry.offset);
  if (!localHeader.starts(rest))
    return {};
  return rest.substr(localHeader.size + read16le(rest.data() + 26) + read16le(rest.data() + 28),
                     entry.packedSize);
}

llvm::Error verify(llvm::StringRef bytes, const Entry& entry) {
  if (bytes.size() != entry.size || checksum(bytes) != entry.checksum)
    return failure("at byte {}: its member {:?} is damaged", entry.offset, entry.name);
  return llvm::Error::success();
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

} // namespace

llvm::Expected<StoredArchive> readStored(llvm::StringRef file) {
  llvm::Expected<Directory> directory = readDirectory(file);
  if (!directory)
    return directory.takeError();
  StoredArchive archive{{}, directory->isZip64};
  archive.notes.comment = directory->comment;
  for (const Entry& entry : directory->entries) {
    if (entry.isEncrypted || entry.method != stored)
      return failure("its member {:?} is compressed or encrypted, but must be stored as it is", entry.name);
    const llvm::StringRef bytes = packedBytes(file, entry);
    if (llvm::Error error = verify(bytes, entry))
      return error;
    if (!archive.entries.try_emplace(entry.name, bytes).second)
      return failure("its member {:?} is there twice", entry.name);
    archive.notes.members[entry.name] = {entry.time, entry.comment};
  }
  return archive;
}

llvm::Expected<std::vector<Member>> unzip(llvm::StringRef file) {
  llvm::Expected<Directory> directory = readDirectory(file);
  if (!directory)
    return directory.takeError();
  std::vector<Member> members;
  for (const Entry& entry : directory->entries) {
    if (entry.isEncrypted || (entry.method != stored && entry.method != deflated))
      return failure("its member {:?} is encrypted, or compressed by another method than deflate",
                     entry.name);
    const llvm::StringRef packed = packedBytes(file, entry);
    members.push_back(
        {entry.name.str(), entry.method == stored ? packed.str() : inflateAll(packed, entry.size)});
    if (llvm::Error error = verify(members.back().bytes, entry))
      return error;
  }
  return members;
}

} // namespace rulec::zip
