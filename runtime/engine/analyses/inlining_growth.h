#pragma once

#include "runtime/engine/analyses/analysis.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Speaks of the model as the run found it, so that all calls of a function get one answer.
class InliningGrowth final : public Analysis {
public:
  using Analysis::Analysis;

  /// An estimate of the bytes that the model gains if every call of `function` is inlined, and every call of
  /// each function that adds less. So inlining all functions up to some figure adds at most that figure.
  /// Nothing for a function that leads to recursion.
  std::optional<int64_t> of(const Graph& function);

  void prepare(const Model& model) override;

private:
  bool isMeasured_ = false;
  llvm::DenseMap<const Graph*, int64_t> totals_;
};

} // namespace rulec
