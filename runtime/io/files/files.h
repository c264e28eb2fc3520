// How every format gets at the disk. A model is written through a `Transaction`.
#pragma once

#include "runtime/io/files/origin.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <functional>

namespace rulec {

/// Lets this code handle the signals of the process, which only `main` may decide. From then on a signal
/// removes the temporaries, and files are mapped instead of copied: the crash that comes of a mapped file
/// that changes is turned into an error.
void takeOverSignals();
bool handlesSignals();

std::string absolutePath(llvm::StringRef path);
/// `.` for a bare name.
llvm::StringRef folderOf(llvm::StringRef path);
/// Unlike `fs::exists`, it is true for a link that leads nowhere.
bool isTaken(llvm::StringRef path);

/// The bytes of a regular file, with no terminator. They stay valid when the file is replaced. Whether it was
/// overwritten is for `Origin::checkUnchanged` to tell. The error gives the reason alone.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(llvm::StringRef path);

/// Takes a mapped file out of the memory of the process, until its pages are read again.
void releasePages(const llvm::MemoryBuffer& file);

struct InputFile {
  FileStamp stamp;
  std::unique_ptr<llvm::MemoryBuffer> buffer;

  llvm::StringRef bytes() const { return buffer ? buffer->getBuffer() : ""; }
};

/// Like `mapFile`, for a file that a model refers to. Unless it `mayLieOutside`, it must lie under
/// the model's folder once symbolic links are resolved, so that no model makes a user's private file part of
/// its result. If the model is a link itself, as in a Hugging Face cache, the folder that it leads to counts
/// too.
llvm::Expected<InputFile> mapDataFile(llvm::StringRef path, llvm::StringRef model, bool mayLieOutside);

struct OutputFile {
  /// A file whose bytes are at hand. They are not copied.
  static OutputFile of(llvm::StringRef path, llvm::StringRef bytes);

  std::string path;
  std::function<void(llvm::raw_ostream&)> write;
  /// Exactly how many bytes `write` gives; 0 if that is not known.
  uint64_t size = 0;
};

/// For files that come from no model. They are renamed into place in order, once all are complete.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

} // namespace rulec
