#include "tools/verify/agreement.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace rulec::verify {
namespace {

constexpr double singleEpsilon = std::numeric_limits<float>::epsilon();
/// Cancelling a number this many times the result still counts as rounding.
constexpr double fairCancellation = 1024;

bool hasVanishingElement(const Tensor* tensor) {
  return tensor && isFloat(tensor->dtype()) && llvm::any_of(numbersOf(*tensor), [](double number) {
           return std::abs(number) < std::numeric_limits<float>::min();
         });
}

} // namespace

void Allowance::note(const OpGuide& guide, Name op, llvm::ArrayRef<const Tensor*> operands,
                     llvm::ArrayRef<const Tensor*> results) {
  const OpGuide::Accuracy accuracy = guide.accuracyOf(op);
  if (accuracy == OpGuide::Accuracy::Exact && !changesRounding_)
    return;
  isApproximate_ |= accuracy == OpGuide::Accuracy::Approximate;
  isArithmetic_ &= guide.isArithmetic(op);
  mayUnderflow_ |= isHarsh_ && llvm::any_of(results, hasVanishingElement);
  for (const Tensor* tensor : llvm::concat<const Tensor* const>(operands, results)) {
    if (!tensor || !isFloat(tensor->dtype()))
      continue;
    epsilon_ = std::max(epsilon_, epsilonOf(tensor->dtype()));
    scale_ = std::max(scale_, largestFinite(*tensor));
    for (const int64_t extent : tensor->shape())
      errorsPerSum_ = std::max(errorsPerSum_, static_cast<double>(extent) / 4);
  }
}

bool Allowance::isScaleFree() const { return isArithmetic_ && !mayUnderflow_ && epsilon_ <= singleEpsilon; }

double Allowance::scaleFor(const Tensor& expected) const {
  if (!isHarsh_)
    return scale_;
  return std::min(scale_, fairCancellation * std::max(largestFinite(expected), isScaleFree() ? 0.0 : 1.0));
}

execute::Tolerance Allowance::tolerance(const Tensor& expected) const {
  if (isExact() || !isFloat(expected.dtype()))
    return {0, 0};
  // Formats store the float attributes of an op in single precision, whatever its dtype.
  const double coarse = std::max(epsilon_, singleEpsilon);
  if (changesRounding_)
    return {std::max(1e-3, 8 * epsilon_), errorsPerSum_ * coarse * scaleFor(expected)};
  if (isApproximate_)
    return {8 * coarse, 8 * coarse};
  // A runtime may keep a value in single precision between two ops, where f16 would have made it subnormal.
  constexpr double halfSubnormal = 0x1p-24;
  return {2 * epsilon_, epsilon_ > singleEpsilon ? 4 * halfSubnormal * scale_ : 0};
}

bool Allowance::mayPerturb(double number, const Datum& datum, bool movesWholeConstants) const {
  // A half stays, or any way of breaking a tie would be excused.
  const double fraction = number - std::floor(number);
  if (datum.isInput() || fraction != 0)
    return fraction != 0.5 || (isHarsh_ && isScaleFree());
  // A large constant stays, since the rule can see that it drowns what it meets.
  return movesWholeConstants && std::abs(number) <= fairCancellation;
}

void Allowance::perturb(Instance& instance, Random& random) const {
  // A whole constant may be an exponent, which must stay whole for a sample to show anything.
  const bool movesWholeConstants = changesRounding_ && (isArithmetic_ || random.chance(50));
  for (Datum& datum : instance.values) {
    if (!datum.data || datum.isArgument || !isFloat(datum.dtype))
      continue;
    const double step = std::max(epsilon_, changesRounding_ || isApproximate_ ? singleEpsilon : 0);
    Numbers numbers = numbersOf(*datum.data);
    // A row of zeros would stay level, and hide how much a norm magnifies the error of its mean.
    const bool movesZeros = changesRounding_ && !isArithmetic_ && datum.isInput();
    for (double& number : numbers)
      if (std::isfinite(number) && mayPerturb(number, datum, movesWholeConstants))
        number +=
            (number == 0 && movesZeros ? 1 : number) * static_cast<double>(random.between(-2, 2)) * step;
    datum.hold(makeTensor(datum.dtype, datum.shape, numbers));
  }
}

bool Allowance::isWithinSpread(const Tensor& expected, const Tensor& actual,
                               llvm::ArrayRef<Tensor> samples) const {
  const Numbers centre = numbersOf(expected);
  const Numbers found = numbersOf(actual);
  std::vector<Numbers> nearby{centre};
  for (const Tensor& sample : samples)
    if (sample.shape() == expected.shape())
      nearby.push_back(numbersOf(sample));

  const execute::Tolerance allowed = tolerance(expected);
  bool isExcused = false;
  for (size_t i = 0; i < found.size(); ++i) {
    const auto isFound = [&](const Numbers& numbers) {
      return numbers[i] == found[i] || (std::isnan(numbers[i]) && std::isnan(found[i]));
    };
    if (isFound(centre))
      continue;
    double spread = 0;
    for (const Numbers& numbers : nearby)
      if (std::isfinite(numbers[i]))
        spread = std::max(spread, std::abs(numbers[i] - centre[i]));
    // The errors of a long sum, taken in another order, add up to many times those of its terms.
    const double reach =
        (changesRounding_ ? 16 : 4) * spread + allowed.absolute + allowed.relative * std::abs(centre[i]);
    const bool isNear = std::isfinite(centre[i]) && std::abs(found[i] - centre[i]) <= reach;
    if (!isNear && llvm::none_of(nearby, isFound))
      return false;
    isExcused = true;
  }
  // Otherwise the difference lies in what a double cannot show.
  return isExcused;
}

} // namespace rulec::verify
