#include "compiler/verify/agreement.h"

#include <cmath>

namespace rulec::verify {
namespace {

constexpr double singleEpsilon = std::numeric_limits<float>::epsilon();

} // namespace

void Allowance::note(OpGuide::Accuracy accuracy, llvm::ArrayRef<const Tensor*> tensors) {
  if (accuracy == OpGuide::Accuracy::Exact && !changesRounding_)
    return;
  isApproximate_ |= accuracy == OpGuide::Accuracy::Approximate;
  for (const Tensor* tensor : tensors) {
    if (!tensor || !isFloat(tensor->dtype()))
      continue;
    epsilon_ = std::max(epsilon_, epsilonOf(tensor->dtype()));
    for (const double number : numbersOf(*tensor))
      if (std::isfinite(number))
        scale_ = std::max(scale_, std::abs(number));
  }
}

execute::Tolerance Allowance::tolerance() const {
  if (isExact())
    return {0, 0};
  // Formats store the float attributes of an op in single precision, whatever its dtype.
  const double coarse = std::max(epsilon_, singleEpsilon);
  if (changesRounding_)
    return {std::max(1e-3, 8 * epsilon_), 16 * coarse * scale_};
  if (isApproximate_)
    return {8 * coarse, 8 * coarse};
  // A runtime may keep a value in single precision between two ops, where f16 would have made it subnormal.
  constexpr double halfSubnormal = 0x1p-24;
  return {2 * epsilon_, epsilon_ > singleEpsilon ? 4 * halfSubnormal * scale_ : 0};
}

void Allowance::perturb(Instance& instance, Random& random) const {
  for (Datum& datum : instance.values) {
    if (!datum.data || datum.isArgument || !isFloat(datum.dtype))
      continue;
    const double step = std::max(epsilon_, changesRounding_ ? singleEpsilon : 0);
    Numbers numbers = numbersOf(*datum.data);
    // A whole constant may be an exponent, which must stay whole. A half stays too, or any way of breaking a
    // tie would be excused.
    for (double& number : numbers)
      if (const double fraction = number - std::floor(number);
          fraction != 0.5 && (datum.isInput() || fraction != 0))
        number *= 1 + static_cast<double>(random.between(-2, 2)) * step;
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

  const execute::Tolerance allowed = isFloat(expected.dtype()) ? tolerance() : execute::Tolerance{0, 0};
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
