// Ops on sequences of tensors.
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

llvm::Error checkChunkSize(Site& site) {
  const Tensor* split = site.node.operand(1) ? site.node.operand(1)->constant : nullptr;
  if (split && split->rank() == 0 && kernels::intAt(*split, 0) <= 0)
    return failure("a scalar 'split' must be positive");
  return llvm::Error::success();
}

} // namespace

llvm::ArrayRef<OpRecord> sequenceOps() {
  static constexpr OpRecord records[] = {
      {.ops = "SequenceAt SequenceConstruct SequenceErase SequenceInsert SequenceLength ConcatFromSequence",
       .traits = movesData},
      {.ops = "SequenceEmpty",
       .traits = movesData,
       .parameters = {note("dtype", Kind::DType).defaultsTo(DType::F32)}},
      // Its `split` stays a tensor, because a scalar and a list of one element differ in meaning.
      {.ops = "SplitToSequence", .traits = movesData, .check = checkChunkSize},
  };
  return records;
}

} // namespace rulec::onnx_format
