#include "compiler/validate/comparison.h"

#include "compiler/execute/difference.h"
#include "runtime/eval/elements.h"
#include "runtime/eval/reader.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>

#include <cmath>

namespace rulec::validate {
namespace {

std::string typeOf(const Tensor& tensor) {
  return fmt::format("{}[{}]", spelling(tensor.dtype()), fmt::join(tensor.shape(), ", "));
}

/// The magnitude by which a tensor's rounding errors go, even in its small elements. That is its largest,
/// unless a few stand far above the rest, as the fill of a mask does.
double scaleOf(const Tensor& tensor) {
  constexpr double smallestScale = 0.01;
  constexpr double largestOverMedian = 10;
  std::vector<double> magnitudes;
  eval::forEachBlock<double>(tensor, [&](llvm::MutableArrayRef<double> block) {
    for (const double element : block)
      if (element != 0 && std::isfinite(element))
        magnitudes.push_back(std::abs(element));
    return true;
  });
  if (magnitudes.empty())
    return smallestScale;
  const auto median = magnitudes.begin() + std::ssize(magnitudes) / 2 - (magnitudes.size() % 2 == 0 ? 1 : 0);
  std::ranges::nth_element(magnitudes, median);
  return std::max(smallestScale, std::min(std::ranges::max(magnitudes), largestOverMedian * *median));
}

std::string elementAt(const Tensor& tensor, size_t index) {
  if (const std::optional<int64_t> integer =
          isFloat(tensor.dtype()) ? std::nullopt : eval::intAt(tensor, index))
    return std::to_string(*integer);
  return fmt::format("{:.7g}", eval::floatAt(tensor, index).value_or(NAN));
}

std::string describeMismatch(const Tensor& expected, const Tensor& actual, size_t index) {
  if (!eval::isNumeric(expected.dtype()))
    return "its elements differ";
  Tensor::Shape place(expected.rank());
  auto rest = static_cast<int64_t>(index);
  for (size_t axis = place.size(); axis-- > 0; rest /= expected.shape()[axis])
    place[axis] = rest % expected.shape()[axis];
  return fmt::format("element [{}] is {}, not {}", fmt::join(place, ", "), elementAt(actual, index),
                     elementAt(expected, index));
}

} // namespace

void OutputComparison::add(const Tensor& expected, const Tensor& actual, double tolerance) {
  const execute::Difference exact = execute::compareTensors(expected, actual, {});
  largest = std::max(largest, exact.typesAgree ? exact.largest : HUGE_VAL);
  if (exact.withinTolerance || !mismatch.empty())
    return;
  if (!exact.typesAgree) {
    mismatch = fmt::format("it is {}, not {}", typeOf(actual), typeOf(expected));
    return;
  }
  const execute::Difference difference = execute::compareTensors(
      expected, actual, {.relative = tolerance, .absolute = tolerance * scaleOf(expected)});
  if (!difference.withinTolerance)
    mismatch = describeMismatch(expected, actual, difference.index);
}

bool Comparison::agrees() const { return fault().empty(); }

std::string Comparison::fault() const {
  if (!failure.empty())
    return "the model cannot run: " + failure;
  for (const OutputComparison& output : outputs)
    if (!output.mismatch.empty())
      return fmt::format("the output '{}' differs: {}", output.name, output.mismatch);
  return "";
}

std::string describe(const execute::Feed& feed) {
  std::vector<std::string> inputs;
  for (const auto& [name, tensor] : feed)
    inputs.push_back(fmt::format("{}: {}", name, typeOf(tensor)));
  return inputs.empty() ? "no inputs" : fmt::to_string(fmt::join(inputs, ", "));
}

bool hasNaN(const Tensor& tensor) {
  return isFloat(tensor.dtype()) &&
         !eval::forEachBlock<double>(tensor, [](llvm::MutableArrayRef<double> block) {
           return llvm::none_of(block, [](double element) { return std::isnan(element); });
         });
}

} // namespace rulec::validate
