#include "runtime/formats/onnx/evaluate/wide_steps.h"

#include "runtime/eval/reader.h"
#include "runtime/formats/onnx/dialect/op_pattern.h"

#include <cmath>
#include <limits>

namespace rulec::onnx_format {
namespace {

/// The base-2 logarithm of how far an f32 may lie from 1, with room for a sum of many.
constexpr double safeRange = 100;

void forEachMagnitude(const Tensor& tensor, llvm::function_ref<void(double)> visit) {
  eval::forEachBlock<double>(tensor, [&](llvm::ArrayRef<double> block) {
    for (const double element : block)
      visit(std::abs(element));
    return true;
  });
}

double largestMagnitude(const Tensor& tensor) {
  double largest = 0;
  forEachMagnitude(tensor, [&](double magnitude) { largest = std::max(largest, magnitude); });
  return largest;
}

/// In powers of two. Zeros and infinities are the same in any width.
double distanceFromOne(double magnitude) {
  return std::isnormal(magnitude) ? std::abs(std::log2(magnitude)) : 0;
}

bool sumMayCancelOrOverflow(const Call& call, const Tensor& result) {
  double leastSum = std::numeric_limits<double>::infinity();
  forEachMagnitude(result, [&](double sum) { leastSum = std::min(leastSum, sum); });
  const double bound = 0x1p12 * std::max(leastSum, 1.0);
  double largestTerm = 1;
  for (const Tensor& operand : call.operands()) {
    const double largest = largestMagnitude(operand);
    if (largest > bound)
      return true;
    largestTerm *= std::max(largest, 1.0);
  }
  return distanceFromOne(largestTerm) > safeRange;
}

bool squareLeavesRange(const Tensor& roots) {
  double farthest = 0;
  forEachMagnitude(roots, [&](double root) { farthest = std::max(farthest, distanceFromOne(root)); });
  return 2 * farthest > safeRange;
}

/// In whatever order they are multiplied.
bool productMayLeaveRange(const Tensor& factors) {
  double up = 0;
  double down = 0;
  forEachMagnitude(factors, [&](double factor) { (factor > 1 ? up : down) += distanceFromOne(factor); });
  return std::max(up, down) > safeRange;
}

} // namespace

bool owesToWideSteps(const Call& call, const Tensor& result) {
  const llvm::StringRef op = call.node().op().str();
  if (result.dtype() != DType::F32)
    return false;
  if (op == "ReduceL2")
    return squareLeavesRange(result);
  if (isAmong(op, "ReduceProd CumProd"))
    return productMayLeaveRange(call[0]);
  return isAmong(op, "ReduceSum ReduceMean ReduceLogSum CumSum GlobalAveragePool MatMul Gemm Einsum") &&
         sumMayCancelOrOverflow(call, result);
}

} // namespace rulec::onnx_format
