#include "runtime/format/files.h"

#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <csignal>
#include <fcntl.h>

namespace rulec {
namespace {

namespace fs = llvm::sys::fs;

bool handlesSignals = false;

llvm::Error cannotWrite(const OutputFile& file, std::error_code code) {
  return failure("cannot write {:?}: {}", llvm::sys::path::filename(file.path), code.message());
}

/// A file that is removed unless it is renamed. LLVM's `TempFile` does not suit, since it would take a `%` in
/// the folder's name for a placeholder.
class Temporary {
public:
  Temporary() = default;
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (handlesSignals && !path_.empty())
      llvm::sys::DontRemoveFileOnSignal(path_);
  }

  /// A new file gets the permissions of `leader`, if that exists.
  std::error_code fill(const OutputFile& file, llvm::StringRef leader) {
    fs::file_status existing;
    const bool exists = !fs::status(file.path, existing);
    if (exists && !fs::is_regular_file(existing))
      return make_error_code(fs::is_directory(existing) ? std::errc::is_a_directory
                                                        : std::errc::not_supported);

    llvm::SmallString<32> name;
    fs::createUniquePath(".rulec-%%%%%%%%%%%%%%%%.tmp", name, /*MakeAbsolute=*/false);
    path_ = llvm::sys::path::parent_path(file.path);
    llvm::sys::path::append(path_, name);
    int descriptor = -1;
    if (const std::error_code code = fs::openFileForWrite(path_, descriptor, fs::CD_CreateNew))
      return code;
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    remover_.setFile(path_);
    if (handlesSignals)
      llvm::sys::RemoveFileOnSignal(path_);
    if (const llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(exists ? file.path : leader))
      if (const std::error_code code = fs::setPermissions(descriptor, *permissions))
        return code;

    // Reserving the space halves the time to write. But ext4 then no longer flushes before a rename, which is
    // what protects a replaced file from a power cut.
    if (!exists && file.size > 0)
      fallocate(descriptor, 0, 0, static_cast<off_t>(file.size));
    stream.SetBufferSize(size_t{1} << 16);
    file.write(stream);
    assert((file.size == 0 || stream.tell() == file.size) && "reserved space would be left at the end");
    stream.close();
    const std::error_code code = stream.error();
    stream.clear_error();
    return code;
  }

  std::error_code renameTo(llvm::StringRef path) {
    const std::error_code code = fs::rename(path_, path);
    if (!code)
      remover_.releaseFile();
    return code;
  }

private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

/// Both are real paths.
bool isUnder(llvm::StringRef file, llvm::StringRef folder) {
  return file.consume_front(folder.rtrim('/')) && file.starts_with("/");
}

} // namespace

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(llvm::StringRef path) {
  fs::file_status status;
  if (const std::error_code code = fs::status(path, status))
    return llvm::errorCodeToError(code);
  if (!fs::is_regular_file(status))
    return failure("it is not a regular file");
  return llvm::errorOrToExpected(
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false));
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapDataFile(llvm::StringRef path, llvm::StringRef model) {
  using llvm::sys::path::parent_path;
  llvm::SmallString<256> real, folder, realModel;
  if (const std::error_code code = fs::real_path(path, real))
    return llvm::errorCodeToError(code);
  const bool isInside = (!fs::real_path(parent_path(model).empty() ? "." : parent_path(model), folder) &&
                         isUnder(real, folder)) ||
                        (!fs::real_path(model, realModel) && isUnder(real, parent_path(realModel)));
  if (!isInside && !processLimits.allowsOutsideData)
    return failure("it is outside the model's folder; --allow-outside-data permits that");
  return mapFile(real);
}

llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files) {
  std::vector<Temporary> temporaries(files.size());
  for (auto [file, temporary] : llvm::zip_equal(files, temporaries))
    if (const std::error_code code = temporary.fill(file, files.back().path))
      return cannotWrite(file, code);

  // A signal between two renames would leave files that do not belong together.
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  const llvm::scope_exit unblock([&] { pthread_sigmask(SIG_SETMASK, &earlier, nullptr); });
  for (auto [file, temporary] : llvm::zip_equal(files, temporaries))
    if (const std::error_code code = temporary.renameTo(file.path))
      return cannotWrite(file, code);
  return llvm::Error::success();
}

void removeTemporariesOnSignal() { handlesSignals = true; }

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes) {
  return writeFiles(
      OutputFile{path.str(), [&](llvm::raw_ostream& stream) { stream << bytes; }, bytes.size()});
}

} // namespace rulec
