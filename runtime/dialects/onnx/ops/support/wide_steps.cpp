#include "runtime/dialects/onnx/evaluate/wide_steps.h"

#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/reader.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

/// The range of an f32, less room for a sum of many.
bool isInRange(double magnitude) { return magnitude >= 0x1p-100 && magnitude <= 0x1p100; }
bool isSquareInRange(double number) { return number == 0 || isInRange(number * number); }

bool allAre(const MaybeTensor& tensor, llvm::function_ref<bool(double)> holds) {
  return tensor && kernels::forEachBlock<double>(
                       *tensor, [&](llvm::ArrayRef<double> block) { return llvm::all_of(block, holds); });
}

double largestMagnitude(const Tensor& tensor) {
  double largest = 0;
  kernels::forEachBlock<double>(tensor, [&](llvm::ArrayRef<double> block) {
    for (const double element : block)
      largest = std::max(largest, std::abs(element));
    return true;
  });
  return largest;
}

/// What the op gives if `function` is first applied to all its floats.
MaybeTensor computeOn(double (*function)(double), const Kernel& kernel, const Call& call) {
  Call changed(call.node(), call.limits().maxBytes);
  return changed.mapSingles(function) ? kernel.compute(changed) : std::nullopt;
}

double magnitudeOf(double number) { return std::abs(number); }

bool sumsAreSafe(const Kernel& kernel, const Call& call, const Tensor& sums) {
  if (!llvm::all_of(call.operands(),
                    [](const Tensor& each) { return isSquareInRange(largestMagnitude(each)); }))
    return false;
  const MaybeTensor totals = computeOn(magnitudeOf, kernel, call);
  if (!totals)
    return false;
  // Among many sums, some lie near 0 by chance. Those are judged by the scale of the others.
  const double scale = std::min(largestMagnitude(sums), 1.0);
  for (size_t i = 0; i < sums.elementCount(); ++i)
    if (std::abs(*kernels::floatAt(*totals, i)) >
        0x1p12 * std::max(std::abs(*kernels::floatAt(sums, i)), scale))
      return false;
  return true;
}

/// In whatever order the factors are taken, a step lies between the product of the large and that of the
/// small.
bool productsAreSafe(const Kernel& kernel, const Call& call) {
  const auto large = [](double x) { return std::max(std::abs(x), 1.0); };
  const auto small = [](double x) { return x == 0 ? 1.0 : std::min(std::abs(x), 1.0); };
  return allAre(computeOn(large, kernel, call), isInRange) &&
         allAre(computeOn(small, kernel, call), isInRange);
}

} // namespace

bool owesToWideSteps(const Kernel& kernel, const Call& call, const Tensor& result) {
  if (result.dtype() != DType::F32)
    return false;
  if (kernel.op == "ReduceL2")
    return !allAre(result, isSquareInRange);
  if (kernel.op == "ReduceLogSum")
    return !allAre(call[0], [](double term) { return term >= 0 && isSquareInRange(term); });
  if (isAmong(kernel.op, "ReduceProd CumProd"))
    return !productsAreSafe(kernel, call);
  return isAmong(kernel.op, "ReduceSum ReduceMean CumSum GlobalAveragePool MatMul Gemm Einsum") &&
         !sumsAreSafe(kernel, call, result);
}

} // namespace rulec::onnx_format
