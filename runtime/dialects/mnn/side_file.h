// The weights that a model keeps beside itself: in `NAME.mnn.weight`, or where an op's `externalPath` says.
#pragma once

#include "runtime/dialects/mnn/catalog.h"
#include "runtime/io/files/files.h"
#include "runtime/support/limits.h"

#include <map>

namespace rulec {
class Transaction;
} // namespace rulec

namespace rulec::mnn_format {

std::string sideFilePathFor(llvm::StringRef modelPath);

/// Whether an `Op` has weights in `NAME.mnn.weight`.
bool usesSideFile(const Table& op);

/// The files are never rewritten, so the offsets into them stay valid.
class SideFile {
public:
  SideFile() = default;
  SideFile(llvm::StringRef modelPath, const Limits& limits)
      : modelPath_(absolutePath(modelPath)), mayLieOutside_(limits.allowsOutsideData) {}

  /// Maps the file that `op` uses, and checks that `NAME.mnn.weight` holds all that `op` refers to.
  llvm::Error require(const Table& op);
  /// Those of `NAME.mnn.weight`; empty until it is required.
  llvm::StringRef bytes() const { return weights_.bytes(); }
  std::vector<FileStamp> stamps() const;
  /// Adds the copies that the model of `transaction` needs.
  llvm::Error accompany(Transaction& transaction, const Limits& limits) const;

private:
  llvm::Error requireNamed(llvm::StringRef name);

  std::string modelPath_;
  bool mayLieOutside_ = false;
  InputFile weights_;
  /// By `externalPath`.
  std::map<std::string, InputFile, std::less<>> named_;
};

} // namespace rulec::mnn_format
