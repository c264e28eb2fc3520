// Who may read a file that is written.
#pragma once

#include "runtime/io/files/origin.h"

#include <optional>

namespace rulec {

/// Empty if the file has none.
std::string accessListOf(const std::string& path);

struct Access {
  /// The file whose owner, group and permissions carry over. Without one, the umask decides.
  std::optional<FileStamp> precedent;
  /// The files that the content comes from. Whoever cannot read them all is shut out.
  llvm::ArrayRef<FileStamp> sources;

  /// Creates a file for writing, which is at no time open to more people than in the end. `descriptor` is
  /// set if the file is there, even on failure.
  std::error_code create(const std::string& path, int& descriptor) const;
};

} // namespace rulec
