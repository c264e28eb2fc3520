#pragma once

#include "runtime/dialects/onnx/execute/onnx_api.h"
#include "runtime/ir/model.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::execute {

/// A custom op for one session of ONNX Runtime, whose nodes note that they ran on values that are not empty.
/// It tells through no output, so it works alike in branches, loops and functions. With its optimizations
/// off, the runtime keeps nodes that nothing reads.
class ProbeOp : private OrtCustomOp {
public:
  static void append(Graph& graph, size_t probe, llvm::ArrayRef<Value*> values);
  static bool isImportedBy(const Model& model);

  /// Adds itself to `options`. A failure is left in `api`.
  ProbeOp(Api& api, OrtSessionOptions* options);
  ProbeOp(const ProbeOp&) = delete;
  ProbeOp& operator=(const ProbeOp&) = delete;

  bool hasHit(size_t probe) const { return hits_.contains(probe); }
  void forgetHits() { hits_.clear(); }

private:
  struct Kernel;

  Owned<OrtCustomOpDomain> domain_;
  /// The runtime hands the op back as a constant.
  mutable llvm::DenseSet<size_t> hits_;
};

} // namespace rulec::execute
