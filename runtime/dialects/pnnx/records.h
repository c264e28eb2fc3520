// What is kept of the two files beyond the IR.
#pragma once

#include "runtime/dialects/pnnx/lines.h"
#include "runtime/io/files/files.h"
#include "runtime/io/zip/zip.h"
#include "runtime/ir/model.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/MemoryBuffer.h>

namespace rulec::pnnx {

struct ValueRecord {
  /// As the file states it. The text is empty if it does not.
  Type type;
  llvm::StringRef typeText;
};

struct ModelRecord final : FormatRecord {
  std::string paramPath;
  std::string binPath;
  std::unique_ptr<llvm::MemoryBuffer> param;
  InputFile bin;
  Listing listing;
  zip::StoredArchive archive;
  /// The entries of the archive that some line refers to.
  llvm::DenseSet<llvm::StringRef> weightNames;
};

/// Null for a model from another format.
inline ModelRecord* recordOf(const Model& model) { return dynamic_cast<ModelRecord*>(model.record.get()); }
inline const Line* recordOf(const Node& node) { return static_cast<const Line*>(node.record); }
inline const ValueRecord* recordOf(const Value& value) {
  return static_cast<const ValueRecord*>(value.record);
}

} // namespace rulec::pnnx
