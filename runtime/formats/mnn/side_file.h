// The weights that a model keeps beside itself, in `NAME.mnn.weight`.
#pragma once

#include "runtime/format/files.h"
#include "runtime/formats/mnn/catalog.h"

namespace rulec::mnn_format {

/// Whether an `Op` has weights there. An op with an `externalPath` has them wherever that leads at run time.
bool usesSideFile(const Table& op);

/// It is never rewritten, so the offsets into it stay valid.
class SideFile {
public:
  SideFile() = default;
  explicit SideFile(llvm::StringRef modelPath) : modelPath_(modelPath), path_(pathFor(modelPath)) {}

  /// Maps the file if `op` uses it, and checks that it holds all that `op` refers to.
  llvm::Error require(const Table& op);
  /// Empty until it is required.
  llvm::StringRef bytes() const { return file_ ? file_->getBuffer() : ""; }
  /// Adds a copy to `files` if a model at `modelPath` needs one.
  void accompany(llvm::StringRef modelPath, std::vector<OutputFile>& files) const;

private:
  static std::string pathFor(llvm::StringRef modelPath) { return (modelPath + ".weight").str(); }

  std::string modelPath_;
  std::string path_;
  std::unique_ptr<llvm::MemoryBuffer> file_;
};

} // namespace rulec::mnn_format
