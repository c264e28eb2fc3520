// Matrix products.
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/dialects/onnx/ops/support/formula.h"
#include "runtime/dialects/onnx/ops/support/wide_steps.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"

namespace rulec::onnx_format {
namespace {

bool inferMatMul(Site& site) {
  const std::optional<Dims> left = site.shape(0);
  const std::optional<Dims> right = site.shape(1);
  if (!left || !right || left->empty() || right->empty())
    return false;
  const auto batchOf = [](llvm::ArrayRef<Dim> shape) { return shape.drop_back(shape.size() > 1 ? 2 : 1); };
  const Dim inner = (*right)[batchOf(*right).size()];
  std::optional<Dims> result = site.broadcast(batchOf(*left), batchOf(*right));
  if (!result || (inner.isNumber() && left->back().isNumber() && inner != left->back()))
    return false;
  site.requireEqual(left->back(), inner);
  if (left->size() > 1)
    result->push_back((*left)[left->size() - 2]);
  if (right->size() > 1)
    result->push_back(right->back());
  return site.yield(*result);
}

MaybeTensor computeMatMul(Call& call) {
  return kernels::matmul(call[0], call[1], call[0].dtype(), call.limits());
}

MaybeTensor computeMatMulInteger(Call& call) {
  const Formula f(call);
  // The zero points of a matrix's rows come as a vector, which would broadcast along its columns.
  const Tensor* leftZero = call.optionalOperand(2);
  if (leftZero && leftZero->elementCount() != 1)
    return std::nullopt;
  const auto centred = [&](size_t position) {
    const Tensor* zero = call.optionalOperand(position + 2);
    const MaybeTensor result = f(ops::subtract, call[position], zero ? *zero : kernels::fromInts({}, 0));
    return result && result->shape() == call[position].shape() ? result : std::nullopt;
  };
  const MaybeTensor a = centred(0);
  const MaybeTensor b = centred(1);
  return a && b ? kernels::matmul(*a, *b, DType::I32, call.limits()) : std::nullopt;
}

bool inferGemm(Site& site) {
  std::optional<Dims> left = site.shape(0);
  std::optional<Dims> right = site.shape(1);
  if (!left || !right || left->size() != 2 || right->size() != 2)
    return false;
  if (site.integer("transA") != 0)
    std::ranges::reverse(*left);
  if (site.integer("transB") != 0)
    std::ranges::reverse(*right);
  if (site.dims.equal(left->back(), right->front()) == false)
    return false;
  site.requireEqual(left->back(), right->front());
  return site.yield({left->front(), right->back()});
}

MaybeTensor computeGemm(Call& call) {
  const kernels::Limits limits = call.scratchLimits();
  if (!isFloat(call[0].dtype()) || call[0].rank() != 2 || call[1].rank() != 2)
    return std::nullopt;
  const MaybeTensor a = call.flag("transA") ? kernels::reverseAxes(call[0], limits) : call[0];
  const MaybeTensor b = call.flag("transB") ? kernels::reverseAxes(call[1], limits) : call[1];
  const MaybeTensor product = a && b ? kernels::matmul(*a, *b, DType::F64, limits) : std::nullopt;

  const Formula f(call);
  MaybeTensor result = f(ops::multiply, product, kernels::fromFloats({}, call.real("alpha")));
  if (const Tensor* c = call.optionalOperand(2))
    result = f(ops::add, result, f(ops::multiply, *c, kernels::fromFloats({}, call.real("beta"))));
  return result && result->shape() == product->shape() ? f.result(result) : std::nullopt;
}

} // namespace

llvm::ArrayRef<OpRecord> linearAlgebraOps() {
  static constexpr OpRecord records[] = {
      {.ops = "MatMul",
       .infer = inferMatMul,
       .compute = computeMatMul,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::matrixProduct},
      {.ops = "MatMulInteger", .infer = inferMatMul, .compute = computeMatMulInteger},
      {.ops = "Gemm",
       .infer = inferGemm,
       .compute = computeGemm,
       .accepts = Accepts::Finite,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::matrixProduct},
  };
  return records;
}

} // namespace rulec::onnx_format
