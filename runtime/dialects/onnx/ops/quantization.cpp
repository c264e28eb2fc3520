// Ops that turn floats into small integers and back.
#include "runtime/dialects/onnx/ops/support/family.h"

namespace rulec::onnx_format {
namespace {

constexpr ParameterNote scaleAxisNote = note("axis", Kind::Int).whereMissing(1);
constexpr ParameterNote blockSizeNote = note("block_size", Kind::Int).whereMissing(0);

/// Stored integers lie around their zero point.
Influence influenceInDequantize(const Use& operand) {
  return operand.position() == 0 && !operand.value()->constant ? Carried : Lost;
}

} // namespace

llvm::ArrayRef<OpRecord> quantizationOps() {
  static constexpr OpRecord records[] = {
      {.ops = "QuantizeLinear",
       .parameters = {note("saturate", Kind::Int).whereMissing(1), scaleAxisNote, blockSizeNote,
                      note("output_dtype precision", Kind::DType).whereMissing(DType::Unknown)},
       .influence = influence::jump},
      {.ops = "DequantizeLinear",
       .parameters = {scaleAxisNote, blockSizeNote,
                      note("output_dtype", Kind::DType).whereMissing(DType::Unknown)},
       .influence = influenceInDequantize},
      {.ops = "DynamicQuantizeLinear", .influence = influence::jump},
  };
  return records;
}

} // namespace rulec::onnx_format
