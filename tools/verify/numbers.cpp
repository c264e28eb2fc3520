#include "tools/verify/numbers.h"

#include "runtime/kernels/elements.h"
#include "runtime/kernels/writer.h"

#include <llvm/Support/EndianStream.h>

#include <cmath>

namespace rulec::verify {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largestModerate = 20;

int64_t nearestInteger(double number, DType dtype) {
  if (dtype == DType::Bool)
    return number != 0;
  const unsigned bits = std::min(bitWidth(dtype) - (isSigned(dtype) ? 1 : 0), 63U);
  const auto largest = static_cast<int64_t>((uint64_t{1} << bits) - 1);
  return std::clamp(saturate(number), isSigned(dtype) ? -largest - 1 : 0, largest);
}

double confine(double number, ElementRange range, Random& random) {
  if (std::isfinite(range.low) && std::isfinite(range.high) && !(range.low <= number && number <= range.high))
    return static_cast<double>(random.between(saturate(std::ceil(range.low)), saturate(range.high)));
  return number < range.low ? std::max(-number, range.low) : number;
}

/// Each number stands for one of the first few letters, which is what tests use for keys.
Tensor makeLetters(llvm::ArrayRef<int64_t> shape, size_t count, llvm::ArrayRef<double> numbers) {
  constexpr uint64_t letterCount = 4;
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t number = numbers.empty() ? i : saturate(numbers[i % numbers.size()]);
    llvm::support::endian::write<uint64_t>(out, 1, llvm::endianness::little);
    out << static_cast<char>('a' + number % letterCount);
  }
  return Tensor::copy(DType::String, shape, bytes);
}

} // namespace

std::optional<size_t> countElements(llvm::ArrayRef<int64_t> shape) {
  // An empty axis does not excuse the others, since a reduction may remove it.
  size_t bound = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || extent > int64_t{maxElements})
      return std::nullopt;
    bound *= std::max<int64_t>(extent, 1);
    if (bound > maxElements)
      return std::nullopt;
  }
  return llvm::is_contained(shape, 0) ? 0 : bound;
}

int64_t saturate(double number) {
  if (std::isnan(number))
    return 0;
  if (std::abs(number) >= 0x1p63)
    return number > 0 ? INT64_MAX : INT64_MIN;
  return std::llround(number);
}

Numbers numbersOf(const Tensor& tensor) {
  Numbers numbers(tensor.elementCount());
  return numbers.empty() || kernels::load(tensor, {0, numbers.size()}, numbers.data()) ? numbers : Numbers();
}

Numbers numbersOf(ArgumentKind kind, Word word) {
  switch (kind) {
  case ArgumentKind::Bool:
    return {fromWord<bool>(word) ? 1.0 : 0.0};
  case ArgumentKind::Int:
    return {static_cast<double>(fromWord<int64_t>(word))};
  case ArgumentKind::Float:
    return {fromWord<double>(word)};
  case ArgumentKind::DType:
    return {static_cast<double>(fromWord<uint8_t>(word))};
  case ArgumentKind::Tensor:
    return numbersOf(*fromWord<const Tensor*>(word));
  default:
    break;
  }
  Numbers numbers;
  if (isList(kind))
    for (const Word element : fromWord<List<Word>>(word))
      llvm::append_range(numbers, numbersOf(elementKind(kind), element));
  return numbers;
}

std::optional<Tensor> makeTensor(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<double> numbers) {
  const std::optional<size_t> count = countElements(shape);
  if (count && dtype == DType::String)
    return makeLetters(shape, *count, numbers);
  if (!count || !kernels::isNumeric(dtype))
    return std::nullopt;
  const auto fill = [&](auto convert) -> std::optional<Tensor> {
    std::vector<decltype(convert(0.0))> elements(*count);
    for (size_t i = 0; i < *count; ++i)
      elements[i] = convert(numbers.empty() ? 1 : numbers[i % numbers.size()]);
    std::optional<kernels::Writer> writer =
        kernels::Writer::create(dtype, shape, {.maxBytes = *count * sizeof(double)});
    if (!writer || !writer->put(llvm::ArrayRef(elements)))
      return std::nullopt;
    return writer->finish();
  };
  if (isFloat(dtype))
    return fill([](double number) { return number; });
  return fill([&](double number) { return nearestInteger(number, dtype); });
}

std::optional<Word> makeArgument(ArgumentKind kind, llvm::ArrayRef<double> numbers, Arena& arena) {
  if (kind == ArgumentKind::Bools || kind == ArgumentKind::Ints || kind == ArgumentKind::Floats)
    return toWord(List<Word>::generate(arena, numbers.size(), [&](size_t i) {
      return *makeArgument(elementKind(kind), numbers[i], arena);
    }));
  if (numbers.empty())
    return std::nullopt;
  switch (kind) {
  case ArgumentKind::Bool:
    return toWord(numbers[0] != 0);
  case ArgumentKind::Int:
    return toWord(saturate(numbers[0]));
  case ArgumentKind::Float:
    return toWord<double>(static_cast<float>(numbers[0]));
  case ArgumentKind::DType:
    return toWord(static_cast<DType>(std::clamp<int64_t>(saturate(numbers[0]), 1, int64_t(DType::String))));
  default:
    return std::nullopt;
  }
}

std::optional<Word> makeTexts(ArgumentKind kind, llvm::ArrayRef<std::string> texts, Arena& arena) {
  const auto wordAt = [&](size_t i) { return toWord(Text::copy(arena, texts[i])); };
  if (kind == ArgumentKind::Strs)
    return toWord(List<Word>::generate(arena, texts.size(), wordAt));
  return kind == ArgumentKind::Str && !texts.empty() ? std::optional(wordAt(0)) : std::nullopt;
}

double largestFinite(const Tensor& tensor) {
  double largest = 0;
  for (const double number : numbersOf(tensor))
    if (std::isfinite(number))
      largest = std::max(largest, std::abs(number));
  return largest;
}

double epsilonOf(DType dtype) {
  double epsilon = 1;
  while (epsilon > 0x1p-52 && kernels::roundTo(1 + epsilon / 2, dtype) != 1)
    epsilon /= 2;
  return epsilon;
}

double Palette::edge(Random& random) const {
  if (!literals.empty() && random.chance(45)) {
    const double literal = random.pick(literals) + random.oneOf<double>({0, 0, 0, 0, 1, -1, 0.001, -0.001});
    if (!isModerate || std::abs(literal) <= largestModerate)
      return literal;
  }
  return random.oneOf<double>({0, 0, 0, 1, 1, -1, 2, -2, 0.5, -0.5, 2.5, 3, 6, -7, 15, -15, 0.001});
}

double Palette::extreme(Random& random) const {
  if (isModerate)
    return isHarsh ? random.oneOf({-infinity, infinity}) : edge(random);
  const double size = random.oneOf<double>({1e-30, 1e-9, 130, 300, 2049, 7e4, 0x1p24 + 1, 0x1p31, 0x1p40 + 1,
                                            1e30, 1e300, infinity, infinity, std::nan(""), std::nan("")});
  return random.chance(40) ? -size : size;
}

Palette::Style Palette::style(Random& random) const {
  using enum Style;
  return random.oneOf({Plain, Plain, Plain, Plain, Plain, Whole, Whole, Small, Filled, Filled, Edges,
                       isModerate && isHarsh ? Masking : Extreme});
}

std::optional<Tensor> Palette::draw(DType dtype, llvm::ArrayRef<int64_t> shape, ElementRange range,
                                    Style style, Random& random) const {
  const auto plain = [&] {
    if (dtype == DType::Bool)
      return static_cast<double>(random.below(2));
    if (range.isSpanned && style != Style::Small)
      return static_cast<double>(random.between(saturate(range.low), saturate(range.high)));
    if (isInteger(dtype) || style == Style::Whole)
      return static_cast<double>(random.between(isUnsigned(dtype) ? 0 : -7, 9));
    const double number =
        static_cast<double>(random.between(-400, 400)) / (style == Style::Small ? 1e5 : 1e2);
    return style == Style::Huge && bitWidth(dtype) >= 32 ? number * 1e15 : number;
  };
  const auto special = [&] {
    if (style == Style::Masking && isFloat(dtype))
      return random.chance(50) ? -infinity : infinity;
    return style == Style::Extreme && !isModerate ? extreme(random) : edge(random);
  };
  Numbers numbers(style == Style::Filled ? 1 : countElements(shape).value_or(0));
  for (double& number : numbers) {
    const bool isSpecial = style == Style::Filled || (style > Style::Filled && random.chance(50));
    number = isSpecial ? special() : plain();
    number = confine(number, range, random);
  }
  return makeTensor(dtype, shape, numbers);
}

} // namespace rulec::verify
