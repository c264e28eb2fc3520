#include "runtime/dialects/onnx/ops/support/wide_steps.h"

#include "runtime/kernels/elements.h"
#include "runtime/kernels/reader.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

/// The range of an f32, less room for a sum of many.
bool isInRange(double magnitude) { return magnitude >= 0x1p-100 && magnitude <= 0x1p100; }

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
MaybeTensor computeOn(double (*function)(double), Kernel kernel, const Call& call) {
  Call changed(call.node(), call.limits().maxBytes);
  return changed.mapSingles(function) ? kernel(changed) : std::nullopt;
}

double magnitudeOf(double number) { return std::abs(number); }

} // namespace

bool isSquareInRange(double number) { return number == 0 || isInRange(number * number); }

bool sumsAreSafe(Kernel kernel, const Call& call, const Tensor& sums) {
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
bool productsAreSafe(Kernel kernel, const Call& call, const Tensor& /*products*/) {
  const auto staysInRange = [&](double (*factorFor)(double)) {
    const MaybeTensor extremes = computeOn(factorFor, kernel, call);
    return extremes && kernels::everyElement(*extremes, isInRange);
  };
  return staysInRange([](double x) { return std::max(std::abs(x), 1.0); }) &&
         staysInRange([](double x) { return x == 0 ? 1.0 : std::min(std::abs(x), 1.0); });
}

} // namespace rulec::onnx_format
