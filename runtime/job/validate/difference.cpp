#include "runtime/job/validate/difference.h"

#include "runtime/kernels/reader.h"

#include <cmath>
#include <limits>

namespace rulec::execute {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void record(Difference& difference, size_t index, double distance, bool isTolerated) {
  const bool isFirstFailure = difference.withinTolerance && !isTolerated;
  const bool competes = isTolerated == difference.withinTolerance;
  if (isFirstFailure || (competes && distance > difference.largest))
    difference = {.typesAgree = true, .withinTolerance = isTolerated, .largest = distance, .index = index};
}

/// Doubles cannot tell all 64-bit integers apart.
bool wideIntegersDiffer(const Tensor& expected, const Tensor& actual, size_t index) {
  const auto bytesOf = [&](const Tensor& tensor) { return tensor.bytes().substr(index * 8, 8); };
  return bitWidth(expected.dtype()) == 64 && bytesOf(expected) != bytesOf(actual);
}

} // namespace

double distanceBetween(double expected, double actual) {
  if (expected == actual || (std::isnan(expected) && std::isnan(actual)))
    return 0;
  return std::isfinite(expected) && std::isfinite(actual) ? std::abs(expected - actual) : infinity;
}

Difference compareTensors(const Tensor& expected, const Tensor& actual, Tolerance tolerance) {
  if (expected.dtype() != actual.dtype() || expected.shape() != actual.shape())
    return {};
  Difference difference{.typesAgree = true, .withinTolerance = true};
  if (expected.bytes() == actual.bytes())
    return difference;

  const size_t total = expected.elementCount();
  double wanted[kernels::blockSize];
  double found[kernels::blockSize];
  for (size_t start = 0; start < total; start += kernels::blockSize) {
    const kernels::Run run{static_cast<int64_t>(start), std::min(kernels::blockSize, total - start)};
    if (!kernels::load(expected, run, wanted) || !kernels::load(actual, run, found))
      return {.typesAgree = true, .largest = infinity};
    for (size_t i = 0; i < run.count; ++i) {
      const double distance = distanceBetween(wanted[i], found[i]);
      if (!isFloat(expected.dtype())) {
        if (distance > 0 || wideIntegersDiffer(expected, actual, start + i))
          record(difference, start + i, std::max(distance, 1.0), false);
      } else if (distance > 0) {
        const double allowed = tolerance.absolute + tolerance.relative * std::abs(wanted[i]);
        record(difference, start + i, distance, distance < infinity && distance <= allowed);
      }
    }
  }
  return difference;
}

} // namespace rulec::execute
