#pragma once

#include "runtime/io/files/access.h"
#include "runtime/io/files/files.h"

namespace rulec {

llvm::Error cannotWrite(llvm::StringRef path, std::error_code cause);

/// A hidden file beside its target, which is removed unless it is renamed. LLVM's `TempFile` does not suit,
/// since it would take a `%` in the folder's name for a placeholder.
class Temporary {
public:
  /// Its name starts with `prefix`.
  explicit Temporary(llvm::StringRef prefix) : prefix_(prefix) {}
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  /// With `syncs`, the content is on the disk when this returns.
  llvm::Error fill(const OutputFile& file, const Access& access, bool syncs);
  /// Whether the target has the same content already.
  bool changesNothing() const;
  llvm::Error moveIntoPlace();

  const std::string& target() const { return target_; }
  uint64_t size() const { return size_; }

private:
  std::error_code write(const OutputFile& file, const Access& access, bool syncs);

  std::string prefix_;
  std::string target_;
  std::string path_;
  uint64_t size_ = 0;
  bool exists_ = false;
};

} // namespace rulec
