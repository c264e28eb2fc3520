// An entry is a file that is named after its key, and holds the content and then a seal.
#include "tools/cache/store.h"

#include "runtime/io/files/temporary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace rulec::cache {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr llvm::StringLiteral entryExtension = ".compiled";
constexpr uint64_t capacity = uint64_t{64} << 20;
/// What an entry counts for at least, which bounds their number too.
constexpr uint64_t leastCharge = capacity / 512;

/// Empty if the user has no home. By the XDG specification, a relative `XDG_CACHE_HOME` counts as unset.
std::string cacheFolder() {
  if (const char* chosen = std::getenv("RULEC_CACHE_DIR"); chosen && *chosen)
    return chosen;
  llvm::SmallString<128> folder;
  if (path::cache_directory(folder) && !path::is_absolute(folder) && path::home_directory(folder))
    path::append(folder, ".cache");
  return path::is_absolute(folder) ? (folder + "/rulec").str() : "";
}

std::string entryPath(llvm::StringRef folder, const Digest& key) {
  return (folder + "/" + llvm::toHex(key, /*LowerCase=*/true) + entryExtension).str();
}

/// An entry is code that will run, so no one else may have had a hand in it.
bool isOursAlone(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool isOursAlone(const std::string& folder) {
  struct stat status = {};
  return stat(folder.c_str(), &status) == 0 && isOursAlone(status);
}

/// It shows accidents, not forgery, which the permissions rule out.
struct Seal {
  /// So that an entry is worth nothing under another name.
  Digest key;
  llvm::XXH128_hash_t checksum;

  static Seal of(const Digest& key, llvm::StringRef content) {
    return {key, llvm::xxh3_128bits(llvm::arrayRefFromStringRef(content))};
  }
  bool operator==(const Seal&) const = default;
};

/// Temporaries count too, since a process that is killed leaves its own behind.
void dropOldest(llvm::StringRef folder) {
  struct File {
    std::string path;
    llvm::sys::TimePoint<> lastUse;
    uint64_t size;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator each(folder, error, /*follow_symlinks=*/false), end; !error && each != end;
       each.increment(error))
    if (path::filename(each->path()).contains(entryExtension))
      if (const llvm::ErrorOr<fs::basic_file_status> status = each->status())
        files.push_back({each->path(), status->getLastModificationTime(), status->getSize()});

  llvm::sort(files, [](const File& a, const File& b) { return a.lastUse > b.lastUse; });
  uint64_t room = capacity;
  for (const File& file : files) {
    if (const uint64_t charge = std::max(file.size, leastCharge); charge <= room)
      room -= charge;
    else
      std::ignore = fs::remove(file.path);
  }
}

} // namespace

std::unique_ptr<llvm::MemoryBuffer> fetch(const Digest& key) {
  const std::string folder = cacheFolder();
  if (!isOursAlone(folder))
    return nullptr;
  // Opening a named pipe would wait for a writer.
  const int file = open(entryPath(folder, key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return nullptr;
  const llvm::scope_exit closeFile([&] { close(file); });
  struct stat status = {};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !isOursAlone(status) ||
      std::cmp_less(status.st_size, sizeof(Seal)) || std::cmp_greater(status.st_size, capacity))
    return nullptr;

  // It is copied, since a mapped file could change after the seal is checked.
  const size_t size = status.st_size - sizeof(Seal);
  std::unique_ptr<llvm::WritableMemoryBuffer> content =
      llvm::WritableMemoryBuffer::getNewUninitMemBuffer(size);
  Seal seal{};
  if (!content || std::cmp_not_equal(read(file, content->getBufferStart(), size), size) ||
      std::cmp_not_equal(read(file, &seal, sizeof(seal)), sizeof(seal)) ||
      seal != Seal::of(key, content->MemoryBuffer::getBuffer()))
    return nullptr;
  futimens(file, nullptr);
  return content;
}

void store(const Digest& key, llvm::StringRef content) {
  const std::string folder = cacheFolder();
  if (folder.empty() || content.size() + sizeof(Seal) > capacity ||
      fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all) || !isOursAlone(folder))
    return;

  FileStamp ownerOnly;
  ownerOnly.status.st_mode = S_IRUSR | S_IWUSR;
  ownerOnly.status.st_uid = geteuid();
  ownerOnly.status.st_gid = getegid();
  const Seal seal = Seal::of(key, content);
  const llvm::StringRef sealBytes(reinterpret_cast<const char*>(&seal), sizeof(seal));
  const OutputFile entry{entryPath(folder, key),
                         [&](llvm::raw_ostream& out) { out << content << sealBytes; }};
  // It is not synced, since the seal shows what a power failure has cut short.
  Temporary temporary((entryExtension + ".").str());
  if (!llvm::errorToBool(temporary.fill(entry, {ownerOnly, {}}, /*syncs=*/false)))
    llvm::consumeError(temporary.moveIntoPlace());
  dropOldest(folder);
}

} // namespace rulec::cache
