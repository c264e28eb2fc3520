#include "runtime/io/printing/spelling.h"

#include "runtime/kernels/elements.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Endian.h>

#include <charconv>
#include <cmath>

namespace rulec::graph_text {
namespace {

bool isSmall(const Tensor& tensor) { return tensor.elementCount() <= 64; }

std::vector<std::string> spellStrings(const Tensor& tensor) {
  std::vector<std::string> elements;
  for (llvm::StringRef rest = tensor.bytes(); !rest.empty();) {
    const uint64_t length = llvm::support::endian::read64le(rest.data());
    elements.push_back(quoted(rest.substr(sizeof(length), length), '"'));
    rest = rest.drop_front(sizeof(length) + length);
  }
  return elements;
}

/// Nothing unless literals give back the very same bits.
std::optional<std::vector<std::string>> spellNumbers(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  std::vector<std::string> elements;
  std::vector<double> floats;
  std::vector<int64_t> ints;
  for (size_t i = 0, count = tensor.elementCount(); i < count; ++i) {
    if (const std::optional<double> real = isFloat(dtype) ? kernels::floatAt(tensor, i) : std::nullopt) {
      floats.push_back(std::isnan(*real) ? std::numeric_limits<double>::quiet_NaN() : *real);
      elements.push_back(spellFloat(*real, [&](double value) { return kernels::roundTo(value, dtype); }));
    } else if (const std::optional<int64_t> integer = kernels::intAt(tensor, i)) {
      ints.push_back(*integer);
      elements.push_back(dtype == DType::Bool ? fmt::to_string(*integer != 0) : fmt::to_string(*integer));
    } else {
      return std::nullopt;
    }
  }
  if (elements.empty())
    return elements;
  const Tensor loose =
      isFloat(dtype) ? kernels::fromFloats(tensor.shape(), floats) : kernels::fromInts(tensor.shape(), ints);
  return kernels::storeAs(loose, dtype) == tensor ? std::optional(std::move(elements)) : std::nullopt;
}

/// The element that a tensor repeats, if it does.
std::optional<std::vector<std::string>> spellFiller(const Tensor& tensor) {
  const size_t width = bitWidth(tensor.dtype()) / 8;
  const llvm::StringRef bytes = tensor.bytes();
  if (width == 0 || bytes.drop_front(width) != bytes.drop_back(width))
    return std::nullopt;
  return spellNumbers(Tensor::view(tensor.dtype(), {}, bytes.take_front(width)));
}

} // namespace

void printEveryElement(llvm::raw_ostream& out, const Tensor& tensor, bool abbreviate) {
  if (abbreviate && !isSmall(tensor))
    out << "...";
  else if (tensor.dtype() == DType::String)
    out << '[' << llvm::join(spellStrings(tensor), ", ") << ']';
  else if (const auto numbers = isSmall(tensor) ? spellNumbers(tensor) : std::nullopt)
    out << '[' << llvm::join(*numbers, ", ") << ']';
  else
    out << "base64(\"" << llvm::encodeBase64(tensor.bytes()) << "\")";
}

llvm::StringRef listFunction(ArgumentKind kind) {
  for (const auto& [candidate, function] : listFunctions)
    if (candidate == kind)
      return function;
  return {};
}

std::string spellFloat(double value, llvm::function_ref<double(double)> round) {
  if (std::isnan(value))
    return "nan";
  if (std::isinf(value))
    return fmt::to_string(value);

  // A whole number keeps its digits: 65504 in f16 would read back from 65500 too, but that is no shorter.
  const bool isWhole = value == std::trunc(value) && std::abs(value) < 1e7;
  double shortest = value;
  for (int digits = 1; !isWhole && digits < std::numeric_limits<double>::max_digits10; ++digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    double candidate = 0;
    std::from_chars(text.data(), text.data() + text.size(), candidate);
    // Some dtypes saturate, but a literal beyond their range is refused.
    if (round(candidate) == value && (std::abs(candidate) <= std::abs(value) || round(2 * value) != value)) {
      shortest = candidate;
      break;
    }
  }
  const std::string text = fmt::to_string(shortest);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string spellTensorType(const Tensor& tensor) {
  return fmt::format("{}[{}]", spelling(tensor.dtype()), fmt::join(tensor.shape(), ", "));
}

void printElements(llvm::raw_ostream& out, const Tensor& tensor, bool abbreviate) {
  const auto filler = isSmall(tensor) ? std::nullopt : spellFiller(tensor);
  if (filler)
    out << filler->front();
  else
    printEveryElement(out, tensor, abbreviate);
}

void printTypedElements(llvm::raw_ostream& out, const Tensor& tensor, bool abbreviate) {
  printEveryElement(out, tensor, abbreviate);
  out << ": " << spellTensorType(tensor);
}

} // namespace rulec::graph_text
