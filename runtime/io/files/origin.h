// The files that a model was read from, as they were at that time.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <sys/stat.h>
#include <vector>

namespace rulec {

/// The state of a regular file at one moment.
struct FileStamp {
  /// Follows links. The error gives the reason alone.
  static llvm::Expected<FileStamp> of(llvm::StringRef path);

  /// Whether the path still leads to that file, and nothing has touched it. A signal handler may ask.
  bool isCurrent() const;
  llvm::Error checkIsCurrent() const;
  /// What to say if it is not.
  std::string changeMessage() const;

  /// Absolute.
  std::string path;
  struct stat status = {};
  /// The access control list, as the kernel encodes it; empty if there is none.
  std::string accessList;
};

/// Empty for a model that was made in memory.
struct Origin {
  /// The model's own file comes first.
  std::vector<FileStamp> files;
  /// Their bytes were not copied, so a later change to a file shows in the model.
  bool isMapped = false;

  uint64_t size() const;
  /// A change takes the place of `symptom`, since it may well be the cause.
  llvm::Error checkUnchanged(llvm::Error symptom = llvm::Error::success()) const;
};

} // namespace rulec
