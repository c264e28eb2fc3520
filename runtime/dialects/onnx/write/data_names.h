// Which name the data file of an output may have.
#pragma once

#include "runtime/dialects/onnx/records.h"

#include <llvm/ADT/StringSet.h>

namespace rulec::onnx_format {

bool replacesInput(const ModelRecord& record, llvm::StringRef output);

/// The candidates are `OUT.data`, `OUT.1.data` and so on.
class DataNames {
public:
  /// `record` is that of the model to write, if it has one, and `size` about that of its model file.
  DataNames(llvm::StringRef output, const ModelRecord* record, uint64_t size);

  /// A file that the model at `output` reads, and no other.
  std::optional<std::string> replaceable() const;
  /// The first name that no file has and no model asks for.
  std::string unused() const;

private:
  void noteClaimsOfNeighbours(uint64_t replacedSize, uint64_t maxSize);
  bool isCandidate(llvm::StringRef name) const;
  bool isClaimed(const std::string& path) const;

  std::string output_;
  const ModelRecord* record_;
  /// As the model at `output` and the others in its folder spell them.
  llvm::StringSet<> owned_;
  llvm::StringSet<> claimed_;
};

} // namespace rulec::onnx_format
