#pragma once

#include <llvm/ADT/StringRef.h>

#include <stop_token>
#include <string>
#include <system_error>

namespace rulec {

/// How the names of temporaries and locks start.
inline constexpr llvm::StringLiteral scratchPrefix = ".rulec-";

/// Makes those who write one path take turns, be they processes or threads. It is a hidden file beside that
/// path, since the output itself may be missing or get replaced.
class OutputLock {
public:
  OutputLock() = default;
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

  /// Waits for its turn. If the last holder was killed, removes the temporaries that it left in the folder.
  std::error_code acquire(llvm::StringRef output, const std::stop_token& stop = {});
  /// How the names of the holder's temporaries must start for that.
  const std::string& prefix() const { return prefix_; }

private:
  std::string prefix_ = scratchPrefix.str();
  std::string path_;
  int descriptor_ = -1;
};

} // namespace rulec
