#include "runtime/io/files/output_lock.h"

#include "runtime/io/files/files.h"
#include "runtime/support/error.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace rulec {
namespace {

bool isOpenAt(int descriptor, const std::string& path) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

/// False if it was stopped. A file system that has no locks is no reason to refuse the write.
bool waitForTurn(int descriptor, const std::stop_token& stop) {
  // Nothing but a signal wakes a thread that blocks in `flock`.
  const int operation = stop.stop_possible() ? LOCK_EX | LOCK_NB : LOCK_EX;
  while (llvm::sys::RetryAfterSignal(-1, flock, descriptor, operation) != 0 && errno == EWOULDBLOCK) {
    if (stop.stop_requested())
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

void removeTemporaries(llvm::StringRef folder, llvm::StringRef prefix) {
  std::error_code code;
  for (llvm::sys::fs::directory_iterator file(folder, code), end; file != end && !code; file.increment(code))
    if (const llvm::StringRef name = llvm::sys::path::filename(file->path());
        name.starts_with(prefix) && name.ends_with(".tmp"))
      unlink(file->path().c_str());
}

} // namespace

std::error_code OutputLock::acquire(llvm::StringRef output, const std::stop_token& stop) {
  // Names that differ only in case may share their data file.
  prefix_ += fmt::format("{:016x}.", llvm::xxh3_64bits(llvm::sys::path::filename(output).lower()));
  path_ = fmt::format("{}/{}lock", folderOf(output), prefix_);
  while (true) {
    const int descriptor = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
      return llvm::errnoAsErrorCode();
    if (!waitForTurn(descriptor, stop)) {
      close(descriptor);
      return std::make_error_code(std::errc::operation_canceled);
    }
    // Each holder removes the file, so one that was waited for may no longer be the lock.
    if (isOpenAt(descriptor, path_)) {
      descriptor_ = descriptor;
      break;
    }
    close(descriptor);
  }
  // Another user must be able to wait for it, or to take it over after a kill.
  fchmod(descriptor_, DEFFILEMODE);
  if (handlesSignals())
    llvm::sys::RemoveFileOnSignal(path_);
  // The size marks a file that has been held, and takes no room on a full disk.
  if (lseek(descriptor_, 0, SEEK_END) > 0)
    removeTemporaries(folderOf(output), prefix_);
  std::ignore = ftruncate(descriptor_, 1);
  return {};
}

OutputLock::~OutputLock() {
  if (descriptor_ < 0)
    return;
  if (handlesSignals())
    llvm::sys::DontRemoveFileOnSignal(path_);
  unlink(path_.c_str());
  // A child that was forked meanwhile shares the lock, and closing would not release it.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

} // namespace rulec
