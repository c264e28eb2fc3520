// Ops that run along a series: attention, recurrent layers and Fourier transforms.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/family.h"

namespace rulec::onnx_format {
namespace {

llvm::Error checkHeadCount(Site& site) { return checkBetween(site, "kv_num_heads", 1); }

/// Runtimes disagree on whether Attention caps its scores before or after it adds the mask.
bool capsScores(const Node& node) { return gives(node, "softcap"); }

} // namespace

llvm::ArrayRef<OpRecord> timeSeriesOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Attention",
       .parameters = {note("nonpad_kv_seqlen", Kind::Tensor)},
       .check = checkHeadCount,
       // ONNX computes with the sizes and ranks that it does not know as if they were 0.
       .correct = forgetShapes,
       .disputesDefinition = capsScores,
       .influence = influence::lost},
      {.ops = "RNN GRU LSTM",
       .parameters = {note("layout", Kind::Int).whereMissing(0)},
       .influence = influence::lost},
      {.ops = "DFT", .parameters = {note("axis", Kind::Int).defaultsTo(-2), note("dft_length", Kind::Int)}},
      // ONNX ignores the default of `onesided`.
      {.ops = "STFT", .correct = forgetSizes},
  };
  return records;
}

} // namespace rulec::onnx_format
