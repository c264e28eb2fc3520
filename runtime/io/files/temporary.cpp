#include "runtime/io/files/temporary.h"

#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <fcntl.h>
#include <fstream>
#include <unistd.h>

namespace rulec {

namespace fs = llvm::sys::fs;

namespace {

constexpr int blockSize = 1 << 16;

/// Hands a file its bytes in aligned pieces. The kernel clears as much of the page cache at once as it is
/// given, and fills it quickest while that is still in the processor's cache.
class PiecewiseStream final : public llvm::raw_ostream {
public:
  explicit PiecewiseStream(llvm::raw_fd_ostream& file) : file_(file) {
    file_.SetUnbuffered();
    SetBufferSize(pieceSize);
  }
  ~PiecewiseStream() override { flush(); }

private:
  static constexpr size_t pieceSize = size_t{1} << 18;

  void write_impl(const char* bytes, size_t size) override {
    for (llvm::StringRef rest(bytes, size); !rest.empty(); rest = rest.substr(pieceSize))
      file_ << rest.take_front(pieceSize);
  }
  uint64_t current_pos() const override { return file_.tell(); }

  llvm::raw_fd_ostream& file_;
};

} // namespace

llvm::Error cannotWrite(llvm::StringRef path, std::error_code cause) {
  return failure("cannot write {:?}: {}", llvm::sys::path::filename(path), cause.message());
}

Temporary::~Temporary() {
  if (exists_)
    std::ignore = fs::remove(path_);
  if (handlesSignals() && !path_.empty())
    llvm::sys::DontRemoveFileOnSignal(path_);
}

llvm::Error Temporary::fill(const OutputFile& file, const Access& access, bool syncs) {
  target_ = file.path;
  const std::error_code code = write(file, access, syncs);
  return code ? cannotWrite(target_, code) : llvm::Error::success();
}

std::error_code Temporary::write(const OutputFile& file, const Access& access, bool syncs) {
  if (fs::file_status existing; !fs::status(target_, existing) && !fs::is_regular_file(existing))
    return make_error_code(fs::is_directory(existing) ? std::errc::is_a_directory : std::errc::not_supported);

  llvm::SmallString<16> digits;
  fs::createUniquePath("%%%%%%%%%%%%%%%%", digits, /*MakeAbsolute=*/false);
  path_ = (folderOf(target_) + "/" + prefix_ + digits + ".tmp").str();
  if (handlesSignals())
    llvm::sys::RemoveFileOnSignal(path_);
  int descriptor = -1;
  std::error_code code = access.create(path_, descriptor);
  exists_ = descriptor >= 0;
  if (!exists_)
    return code;
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  if (code)
    return code;

  // Reserving the space halves the time to write.
  if (file.size > 0)
    fallocate(descriptor, 0, 0, static_cast<off_t>(file.size));
  PiecewiseStream pieces(stream);
  file.write(pieces);
  pieces.flush();
  size_ = stream.tell();
  assert((file.size == 0 || size_ == file.size) && "reserved space would be left at the end");
  if (syncs && fsync(descriptor) != 0)
    code = llvm::errnoAsErrorCode();
  stream.close();
  if (stream.has_error())
    code = stream.error();
  stream.clear_error();
  return code;
}

bool Temporary::changesNothing() const {
  if (uint64_t size = 0; fs::file_size(target_, size) || size != size_)
    return false;
  std::ifstream ours(path_), theirs(target_);
  std::string ourBlock(blockSize, '\0'), theirBlock(blockSize, '\0');
  while (ours && theirs && ourBlock == theirBlock) {
    ours.read(ourBlock.data(), blockSize);
    theirs.read(theirBlock.data(), blockSize);
  }
  return ours.eof() && theirs.eof() && ourBlock == theirBlock;
}

llvm::Error Temporary::moveIntoPlace() {
  if (const std::error_code code = fs::rename(path_, target_))
    return cannotWrite(target_, code);
  exists_ = false;
  return llvm::Error::success();
}

} // namespace rulec
