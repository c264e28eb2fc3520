// Conversions between dtypes.
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"

namespace rulec::onnx_format {
namespace {

constexpr ParameterNotes castParameters = {note("round_mode", Kind::Str).whereMissing("up"),
                                           note("saturate", Kind::Int).whereMissing(1)};

Dim isNonZero(Site& site, Dim x) { return site.dims.subtract(one, on_dims::truth(site.dims.equal(x, zero))); }

bool inferCastTo(DType dtype, Site& site) {
  if (dtype == DType::Unknown || !site.shape())
    return false;
  site.setDType(dtype);
  return mapElements(site, dtype == DType::Bool ? isNonZero : on_dims::same);
}

MaybeTensor computeCastTo(DType dtype, Call& call) {
  // How numbers round and saturate on their way into the narrowest dtypes has changed between releases.
  const bool isTooNarrow = bitWidth(dtype) < (isFloat(dtype) ? 16 : 8);
  return isTooNarrow ? std::nullopt
                     : kernels::cast(call[0], dtype, kernels::Conversion::Wrapping, call.limits());
}

bool inferCast(Site& site) {
  static const Name to("to");
  const Attribute* target = site.node.attribute(to);
  return target && target->kind == ArgumentKind::DType && inferCastTo(target->as<DType>(), site);
}

MaybeTensor computeCast(Call& call) { return computeCastTo(call.dtype("to"), call); }

bool inferCastLike(Site& site) { return inferCastTo(site.node.operand(1)->type.dtype, site); }
MaybeTensor computeCastLike(Call& call) { return computeCastTo(call[1].dtype(), call); }

MaybeTensor computeBitCast(Call& call) {
  const DType dtype = call.dtype("to");
  // Most bytes are no bool.
  if (dtype == DType::Bool || bitWidth(dtype) != bitWidth(call[0].dtype()) ||
      Tensor::byteSize(dtype, call[0].shape()) != call[0].bytes().size())
    return std::nullopt;
  return Tensor::copy(dtype, call[0].shape(), call[0].bytes());
}

} // namespace

llvm::ArrayRef<OpRecord> castOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Cast",
       .traits = convertsData,
       .parameters = castParameters,
       .infer = inferCast,
       .compute = computeCast,
       .isExact = unlessNarrow,
       .influence = influence::conversion},
      {.ops = "CastLike",
       .traits = convertsData,
       .parameters = castParameters,
       .infer = inferCastLike,
       .compute = computeCastLike,
       .isExact = unlessNarrow,
       .influence = influence::conversion},
      {.ops = "BitCast",
       .traits = convertsData,
       .compute = computeBitCast,
       .influence = positional<ShowsBits>},
  };
  return records;
}

} // namespace rulec::onnx_format
