#include "tools/test/compare_data.h"

#include "runtime/io/printing/spelling.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

#include <cmath>

namespace rulec::comparison {
namespace {

struct FloatLayout {
  int fractionBits;
  /// Of the smallest normal number.
  int minExponent;
};

/// Nothing for the floats of 8 bits and fewer, where a few units are most of the number.
std::optional<FloatLayout> layoutOf(DType dtype) {
  switch (dtype) {
  case DType::F16:
    return FloatLayout{10, -14};
  case DType::BF16:
    return FloatLayout{7, -126};
  case DType::F32:
    return FloatLayout{23, -126};
  case DType::F64:
    return FloatLayout{52, -1022};
  default:
    return std::nullopt;
  }
}

bool floatsAgree(double expected, double actual, DType dtype) {
  if (expected == actual || (std::isnan(expected) && std::isnan(actual)))
    return true;
  const std::optional<FloatLayout> layout = layoutOf(dtype);
  if (!layout || !std::isfinite(expected))
    return false;
  const int exponent = std::max(std::ilogb(expected), layout->minExponent);
  return std::abs(expected - actual) <= std::ldexp(maxUlps, exponent - layout->fractionBits);
}

} // namespace

std::optional<std::string> tensorDifference(const Tensor& expected, const Tensor& actual) {
  if (expected == actual)
    return std::nullopt;
  const DType dtype = expected.dtype();
  if (dtype != actual.dtype() || expected.shape() != actual.shape())
    return fmt::format("is {}, not {}", graph_text::spellTensorType(actual),
                       graph_text::spellTensorType(expected));

  const auto spell = [&](double value) {
    return graph_text::spellFloat(value, [&](double decimal) { return kernels::roundTo(decimal, dtype); });
  };
  for (size_t i = 0, count = expected.elementCount(); i < count; ++i) {
    if (isFloat(dtype)) {
      const std::optional<double> wanted = kernels::floatAt(expected, i);
      const std::optional<double> found = kernels::floatAt(actual, i);
      if (!wanted || !found)
        return "has other elements";
      if (!floatsAgree(*wanted, *found, dtype))
        return fmt::format("has {} at index {}, not {}", spell(*found), i, spell(*wanted));
      continue;
    }
    const std::optional<int64_t> wanted = kernels::intAt(expected, i);
    const std::optional<int64_t> found = kernels::intAt(actual, i);
    if (!wanted || !found)
      return "has other elements";
    if (*wanted != *found)
      return fmt::format("has {} at index {}, not {}", *found, i, *wanted);
  }
  return std::nullopt;
}

bool argumentsAgree(ArgumentKind kind, Word expected, Word actual) {
  if (isList(kind))
    return llvm::equal(fromWord<List<Word>>(expected).array(), fromWord<List<Word>>(actual).array(),
                       [&](Word a, Word b) { return argumentsAgree(elementKind(kind), a, b); });
  if (kind == ArgumentKind::Float)
    return floatsAgree(fromWord<double>(expected), fromWord<double>(actual), DType::F32);
  if (kind == ArgumentKind::Tensor)
    return !tensorDifference(*fromWord<const Tensor*>(expected), *fromWord<const Tensor*>(actual));
  return sameArgument(kind, expected, actual);
}

} // namespace rulec::comparison
