// `.graph` files, which can hold a model of any dialect.
#pragma once

#include "compiler/source/diagnostics.h"
#include "runtime/io/files/format.h"

namespace rulec::graph_text {

/// Mistakes at places in a text. Its message is whole diagnostics, which name the file themselves.
class SourceError : public llvm::ErrorInfo<SourceError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): the name that LLVM looks for.

  void log(llvm::raw_ostream& out) const override { diagnostics.print(out); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  Sources sources;
  Diagnostics diagnostics{sources};
};

class GraphFormat final : public Format {
public:
  explicit GraphFormat(llvm::ArrayRef<const Dialect*> dialects) : dialects_(dialects) {}

  llvm::StringRef extension() const override { return ".graph"; }
  /// Mistakes in the text come as a `SourceError`.
  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path, const Limits& limits) const override;

  /// Null once mistakes have been reported.
  std::unique_ptr<Model> read(const SourceFile& source, const Limits& limits, Diagnostics& diagnostics) const;

private:
  /// Refuses a model that would not read back.
  llvm::Error addFiles(Model& model, Transaction& transaction) const override;
  std::vector<const Dialect*> dialects_;
};

} // namespace rulec::graph_text
