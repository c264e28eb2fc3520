#include "runtime/io/files/files.h"

#include "runtime/io/files/transaction.h"
#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace rulec {
namespace {

namespace fs = llvm::sys::fs;

bool ownsSignals = false;

/// A signal handler reads these, so none is ever changed or freed.
struct MappedFile {
  FileStamp stamp;
  std::string lastWords;
  const MappedFile* earlier;
};
std::atomic<const MappedFile*> lastMappedFile = nullptr;

/// A mapped file that shrinks raises `SIGBUS`, and one that is overwritten breaks what the reader has
/// checked.
void blameChangedFile(void* /*cookie*/) {
  for (const MappedFile* file = lastMappedFile; file; file = file->earlier) {
    if (!file->stamp.isCurrent()) {
      std::ignore = ::write(STDERR_FILENO, file->lastWords.data(), file->lastWords.size());
      _exit(1);
    }
  }
}

void blameOnCrash(const FileStamp& stamp) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  lastMappedFile =
      new MappedFile{stamp, fmt::format("rulec: error: {}\n", stamp.changeMessage()), lastMappedFile};
}

llvm::Expected<InputFile> openInput(llvm::StringRef path) {
  InputFile file;
  if (llvm::Error error = FileStamp::of(path).moveInto(file.stamp))
    return error;
  if (ownsSignals)
    blameOnCrash(file.stamp);
  // LLVM maps even a volatile file unless a terminator is asked for.
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/!ownsSignals,
                                            /*IsVolatile=*/!ownsSignals);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  if (llvm::Error error = file.stamp.checkIsCurrent())
    return error;
  file.buffer = std::move(*buffer);
  return file;
}

/// Both are real paths.
bool isUnder(llvm::StringRef file, llvm::StringRef folder) {
  return file.consume_front(folder.rtrim('/')) && file.starts_with("/");
}

} // namespace

void takeOverSignals() {
  ownsSignals = true;
  // A file that grows too large is an error like a full disk.
  std::vector<int> ignored = {SIGXFSZ};
  // LLVM would also catch those that `nohup` or a shell has turned off.
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT})
    if (struct sigaction action = {};
        sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      ignored.push_back(signal);
  llvm::sys::AddSignalHandler(blameChangedFile, nullptr);
  for (const int signal : ignored)
    std::signal(signal, SIG_IGN);
}

bool handlesSignals() { return ownsSignals; }

std::string absolutePath(llvm::StringRef path) {
  llvm::SmallString<256> result(path);
  // If the working directory is gone, the path is as good as it was.
  std::ignore = fs::make_absolute(result);
  return result.str().str();
}

llvm::StringRef folderOf(llvm::StringRef path) {
  return llvm::sys::path::has_parent_path(path) ? llvm::sys::path::parent_path(path) : ".";
}

bool isTaken(llvm::StringRef path) {
  fs::file_status status;
  return !fs::status(path, status, /*Follow=*/false);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(llvm::StringRef path) {
  llvm::Expected<InputFile> file = openInput(path);
  if (!file)
    return file.takeError();
  return std::move(file->buffer);
}

// LLVM's `dontNeedIfMmap` gives the advice of POSIX, which glibc ignores.
void releasePages(const llvm::MemoryBuffer& file) {
  if (file.getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char*>(file.getBufferStart()), file.getBufferSize(), MADV_DONTNEED);
}

llvm::Expected<InputFile> mapDataFile(llvm::StringRef path, llvm::StringRef model, bool mayLieOutside) {
  llvm::SmallString<256> real, folder, realModel;
  if (const std::error_code code = fs::real_path(path, real))
    return llvm::errorCodeToError(code);
  const bool isInside = (!fs::real_path(folderOf(model), folder) && isUnder(real, folder)) ||
                        (!fs::real_path(model, realModel) && isUnder(real, folderOf(realModel)));
  if (!isInside && !mayLieOutside)
    return failure("it is outside the model's folder; --allow-outside-data permits that (in C++ the option "
                   "'allowOutsideData', in Python 'allow_outside_data')");
  return openInput(real);
}

OutputFile OutputFile::of(llvm::StringRef path, llvm::StringRef bytes) {
  return {path.str(), [bytes](llvm::raw_ostream& stream) { stream << bytes; }, bytes.size()};
}

llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files) {
  Transaction transaction;
  for (const OutputFile& file : files)
    if (llvm::Error error = transaction.add(file))
      return error;
  return transaction.commit();
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes) {
  return writeFiles(OutputFile::of(path, bytes));
}

} // namespace rulec
