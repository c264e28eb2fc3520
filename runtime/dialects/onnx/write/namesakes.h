#pragma once

#include "runtime/ir/model.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec::onnx_format {

/// Names of their own for the sizes of inputs that share one. Runtimes share memory between values whose
/// sizes have the same names, and they spread the names of the inputs to every size that has none.
class NamesakeNames {
public:
  explicit NamesakeNames(const Model& model);

  Type applyTo(Type type) const;
  /// The type in `valueInfo`, with these names where it has the shared ones. Unknown if it has none.
  Type correct(llvm::StringRef valueInfo, const Type& known) const;

private:
  /// Unknown unless `size` is a namesake.
  Dim ownNameOf(Dim size) const { return size.isExpression() ? symbols_.lookup(size.id()) : Dim(); }

  DimTable& dims_;
  /// By the id of a namesake.
  llvm::DenseMap<uint32_t, Dim> symbols_;
};

} // namespace rulec::onnx_format
