// How every format gets at the disk.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <functional>
#include <string>

namespace rulec {

/// The bytes of a regular file, with no terminator. They stay valid when `writeFiles` replaces the file.
/// The error gives the reason alone.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(llvm::StringRef path);

/// Like `mapFile`, for a file that a model refers to. Unless the limits allow otherwise, it must lie under
/// the model's folder once symbolic links are resolved, so that no model makes a user's private file part of
/// its result. If the model is a link itself, as in a Hugging Face cache, the folder that it leads to counts
/// too.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapDataFile(llvm::StringRef path, llvm::StringRef model);

struct OutputFile {
  std::string path;
  std::function<void(llvm::raw_ostream&)> write;
  /// Exactly how many bytes `write` gives; 0 if that is not known.
  uint64_t size = 0;
};

/// Writes each file to a temporary beside its path and, once all are complete, renames them in order. So the
/// file that refers to the others should come last. A file that is replaced keeps its permissions, and a
/// new one gets those of the last: the weights of a private model are private.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);

/// From now on, a signal that ends the process removes the temporaries. This is for `main` to ask: it
/// installs handlers, and each later write leaves a trace that slows the next.
void removeTemporariesOnSignal();

/// `writeFiles` for one file whose bytes are at hand.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

} // namespace rulec
