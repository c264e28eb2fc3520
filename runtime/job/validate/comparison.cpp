#include "runtime/job/validate/comparison.h"

#include "runtime/job/validate/difference.h"
#include "runtime/job/validate/tolerance.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/reader.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>

#include <cmath>

namespace rulec::validate {
namespace {

std::string typeOf(const Tensor& tensor) {
  if (tensor.dtype() == DType::Unknown)
    return "absent";
  return fmt::format("{}[{}]", spelling(tensor.dtype()), fmt::join(tensor.shape(), ", "));
}

std::string elementAt(const Tensor& tensor, size_t index) {
  if (const std::optional<int64_t> integer =
          isFloat(tensor.dtype()) ? std::nullopt : kernels::intAt(tensor, index))
    return std::to_string(*integer);
  return fmt::format("{:.7g}", kernels::floatAt(tensor, index).value_or(NAN));
}

/// With its value, if it is a flag or a count.
std::string describeInput(const Tensor& tensor) {
  const bool isSetting = (tensor.dtype() == DType::Bool || isInteger(tensor.dtype())) && tensor.rank() <= 1 &&
                         tensor.elementCount() == 1;
  return isSetting ? fmt::format("{} = {}", typeOf(tensor), elementAt(tensor, 0)) : typeOf(tensor);
}

std::string describeMismatch(const Tensor& expected, const Tensor& actual, size_t index) {
  if (!kernels::isNumeric(expected.dtype()))
    return "its elements differ";
  Tensor::Shape place(expected.rank());
  auto rest = static_cast<int64_t>(index);
  for (size_t axis = place.size(); axis-- > 0; rest /= expected.shape()[axis])
    place[axis] = rest % expected.shape()[axis];
  return fmt::format("element [{}] is {}, not {}", fmt::join(place, ", "), elementAt(actual, index),
                     elementAt(expected, index));
}

} // namespace

void OutputComparison::add(const Tensor& expected, const Tensor& actual, const Leeway& leeway,
                           const ColumnScales& columns,
                           llvm::function_ref<std::vector<Tensor>()> neighbours) {
  const execute::Difference exact = execute::compareTensors(expected, actual, {});
  largest = std::max(largest, exact.typesAgree ? exact.largest : HUGE_VAL);
  if (exact.withinTolerance || !mismatch.empty())
    return;
  if (!exact.typesAgree) {
    mismatch = fmt::format("it is {}, not {}", typeOf(actual), typeOf(expected));
    return;
  }
  // A step between floats is itself rounded.
  constexpr double lessThanTwoSteps = 1.5;
  if (leeway.allowsStep() && exact.largest < lessThanTwoSteps * leeway.step)
    return;
  const bool hasTolerance = !leeway.allowsStep() && (isFloat(expected.dtype()) || leeway.step > 0);
  if (const std::optional<size_t> index =
          hasTolerance ? findExcess(expected, actual, leeway.tolerance, columns, neighbours) : exact.index)
    mismatch = describeMismatch(expected, actual, *index);
}

Comparison Comparison::ofFailure(llvm::Error cause) {
  Comparison comparison;
  comparison.failure = llvm::toString(std::move(cause));
  return comparison;
}

void Comparison::append(Comparison other) {
  llvm::append_range(runs, other.runs);
  llvm::append_range(outputs, other.outputs);
  tolerance = std::max(tolerance, other.tolerance);
  allowsStep |= other.allowsStep;
  sawOnlyNaN |= other.sawOnlyNaN;
  failure = std::move(other.failure);
  if (gap.empty())
    gap = std::move(other.gap);
}

std::string Comparison::fault() const {
  if (!differs())
    return gap;
  return signature.empty() ? difference() : fmt::format("in the signature '{}', {}", signature, difference());
}

std::string Comparison::difference() const {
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
    inputs.push_back(fmt::format("{}: {}", name, describeInput(tensor)));
  return inputs.empty() ? "no inputs" : fmt::to_string(fmt::join(inputs, ", "));
}

} // namespace rulec::validate
