#pragma once

#include "runtime/io/files/format.h"

namespace rulec {

/// A place for a model's files under `TMPDIR`, which only the user can enter. It goes with this object.
class ScratchFolder {
public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// The path of the model's file. A folder takes one model.
  llvm::Expected<std::string> write(Model& model, const Format& format);

private:
  /// Empty until the folder exists.
  std::string path_;
};

} // namespace rulec
