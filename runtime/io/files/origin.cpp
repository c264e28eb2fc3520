#include "runtime/io/files/origin.h"

#include "runtime/io/files/access.h"
#include "runtime/io/files/files.h"
#include "runtime/support/error.h"

#include <llvm/Support/Path.h>

#include <tuple>

namespace rulec {
namespace {

/// A writer can set the time of modification back, but not that of the last change.
auto versionOf(const struct stat& file) {
  return std::tuple(file.st_dev, file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                    file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

} // namespace

llvm::Expected<FileStamp> FileStamp::of(llvm::StringRef path) {
  FileStamp stamp;
  stamp.path = absolutePath(path);
  if (stat(path.str().c_str(), &stamp.status) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  if (!S_ISREG(stamp.status.st_mode))
    return failure("it is not a regular file");
  stamp.accessList = accessListOf(stamp.path);
  return stamp;
}

bool FileStamp::isCurrent() const {
  struct stat now = {};
  return stat(path.c_str(), &now) == 0 && versionOf(now) == versionOf(status);
}

llvm::Error FileStamp::checkIsCurrent() const {
  return isCurrent() ? llvm::Error::success() : failure("{}", changeMessage());
}

std::string FileStamp::changeMessage() const {
  return fmt::format("{:?} changed while it was in use; try again once nothing writes to it",
                     llvm::sys::path::filename(path));
}

uint64_t Origin::size() const {
  uint64_t size = 0;
  for (const FileStamp& file : files)
    size += file.status.st_size;
  return size;
}

llvm::Error Origin::checkUnchanged(llvm::Error symptom) const {
  for (const FileStamp& file : files) {
    if (llvm::Error error = file.checkIsCurrent()) {
      llvm::consumeError(std::move(symptom));
      return error;
    }
  }
  return symptom;
}

} // namespace rulec
