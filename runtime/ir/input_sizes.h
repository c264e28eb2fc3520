// Numbers for the sizes that a model's inputs leave open.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::prepare {

struct Sizes {
  /// An extent that stays as an ONNX model has it, and becomes dynamic in a TFLite one.
  static constexpr int64_t open = -1;

  /// By the name of a dim.
  std::vector<std::pair<std::string, int64_t>> dims;
  /// By the name of an input. A named dim that this fixes is fixed in the other inputs too, unless
  /// the shapes differ on it.
  std::vector<std::pair<std::string, Tensor::Shape>> shapes;

  bool empty() const { return dims.empty() && shapes.empty(); }
};

struct ResolvedSizes {
  /// For each input of the main graph.
  std::vector<Type> inputTypes;
  llvm::StringMap<int64_t> dims;

  /// `type` with numbers for the named dims that have one.
  Type substitute(const Type& type, DimTable& table) const;
};

/// Fails for a name that the inputs lack, and for sizes that contradict the model or each other.
llvm::Expected<ResolvedSizes> resolveSizes(const Model& model, const Sizes& sizes);

/// The position of the one called `name`. The error suggests another name.
llvm::Expected<size_t> findInput(llvm::ArrayRef<Value*> inputs, llvm::StringRef name);
inline llvm::Expected<size_t> findInput(const Model& model, llvm::StringRef name) {
  return findInput(model.mainGraph().inputs(), name);
}

/// Fails unless `type`, which `input` has or is to get, is that of a tensor that can have that many axes.
llvm::Error checkRank(const Value& input, const Type& type, size_t rank);

} // namespace rulec::prepare
