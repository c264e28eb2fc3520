// Ops that draw random numbers.
#include "runtime/dialects/onnx/ops/support/family.h"

namespace rulec::onnx_format {

llvm::ArrayRef<OpRecord> randomOps() {
  static constexpr OpRecord records[] = {
      {.ops = "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli Multinomial",
       .traits = drawsRandomNumbers},
      // Outside of training, it passes its operand on.
      {.ops = "Dropout",
       .traits = drawsRandomNumbers | movesData,
       .parameters = {note("ratio", Kind::Float).defaultsTo(0.5), note("seed", Kind::Int),
                      note("training_mode", Kind::Bool).defaultsTo(false)}},
  };
  return records;
}

} // namespace rulec::onnx_format
