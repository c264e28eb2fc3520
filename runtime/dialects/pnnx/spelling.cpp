#include "runtime/dialects/pnnx/spelling.h"

#include "runtime/support/error.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>

namespace rulec::pnnx {
namespace {

using Kind = ArgumentKind;

/// Files spell these as rules do.
constexpr DType dtypes[] = {DType::F32,  DType::F64, DType::F16, DType::I32,  DType::I64,
                            DType::I16,  DType::I8,  DType::U8,  DType::Bool, DType::C64,
                            DType::C128, DType::C32, DType::BF16};

template <typename Number> std::optional<Number> parseNumber(llvm::StringRef text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

llvm::SmallVector<llvm::StringRef> splitAtCommas(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!text.empty())
    text.split(parts, ',');
  return parts;
}

std::optional<Word> parseList(llvm::StringRef text, Kind element, Arena& arena) {
  if (!text.consume_front("(") || !text.consume_back(")") ||
      text.find_first_of("()[]") != llvm::StringRef::npos)
    return std::nullopt;
  llvm::SmallVector<Word> words;
  for (const llvm::StringRef part : splitAtCommas(text)) {
    const std::optional<Word> word = parseValue(part, element, arena);
    if (!word)
      return std::nullopt;
    words.push_back(*word);
  }
  return toWord(List<Word>::copy(arena, words));
}

/// pnnx writes seven digits, which do not tell all floats apart.
std::string spellFloat(double value) {
  const std::string usual = fmt::format("{:e}", value);
  return parseNumber<float>(usual) == static_cast<float>(value) ? usual : fmt::format("{:.8e}", value);
}

llvm::Expected<std::string> spellList(Kind element, List<Word> words, bool preferInts) {
  std::vector<std::string> parts;
  for (const Word word : words) {
    if (llvm::Error error = spellValue(element, word, preferInts).moveInto(parts.emplace_back()))
      return error;
    if (parts.back().find(',') != std::string::npos)
      return failure("a list with a comma inside an element");
  }
  return fmt::format("({})", fmt::join(parts, ","));
}

} // namespace

std::optional<Word> parseValue(llvm::StringRef text, Kind kind, Arena& arena) {
  switch (kind) {
  case Kind::Bool:
    return text == "True" || text == "False" ? std::optional(toWord(text == "True")) : std::nullopt;
  case Kind::Int: {
    const std::optional<int64_t> number = parseNumber<int64_t>(text);
    return number ? std::optional(toWord(*number)) : std::nullopt;
  }
  case Kind::Float: {
    const std::optional<float> number = parseNumber<float>(text);
    return number ? std::optional(toWord(static_cast<double>(*number))) : std::nullopt;
  }
  case Kind::Str:
  case Kind::Opaque:
    return toWord(Text::copy(arena, text));
  case Kind::Bools:
  case Kind::Ints:
  case Kind::Floats:
  case Kind::Strs:
    return parseList(text, elementKind(kind), arena);
  default:
    return std::nullopt;
  }
}

Kind guessKind(llvm::StringRef text, Arena& arena) {
  for (const Kind kind :
       {Kind::Bool, Kind::Int, Kind::Float, Kind::Ints, Kind::Floats, Kind::Bools, Kind::Strs})
    if (parseValue(text, kind, arena))
      return kind;
  return text == "None" ? Kind::Opaque : Kind::Str;
}

llvm::Expected<std::string> spellValue(Kind kind, Word word, bool preferInts) {
  switch (kind) {
  case Kind::Bool:
    return fromWord<bool>(word) ? "True" : "False";
  case Kind::Int:
    if (!std::in_range<int32_t>(fromWord<int64_t>(word)))
      return failure("{}, and PNNX's integers have 32 bits", fromWord<int64_t>(word));
    return std::to_string(fromWord<int64_t>(word));
  case Kind::Float: {
    const auto value = fromWord<double>(word);
    const bool isWhole = std::trunc(value) == value && std::abs(value) <= INT32_MAX;
    return preferInts && isWhole ? std::to_string(static_cast<int32_t>(value)) : spellFloat(value);
  }
  case Kind::Str:
  case Kind::Opaque: {
    const llvm::StringRef text = fromWord<Text>(word).str();
    if (!text.empty() && !isToken(text))
      return failure("{:?}, and PNNX has no way to quote white space", text);
    return text.str();
  }
  case Kind::Bools:
  case Kind::Ints:
  case Kind::Floats:
  case Kind::Strs:
    return spellList(elementKind(kind), fromWord<List<Word>>(word), preferInts);
  default:
    return failure("not a number, a bool, a string or a list of those");
  }
}

std::optional<Type> parseType(llvm::StringRef text, DimTable& dims) {
  if (!text.consume_front("(") || !text.contains(')'))
    return std::nullopt;
  const auto [sizes, suffix] = text.rsplit(')');
  llvm::SmallVector<Dim> shape;
  for (llvm::StringRef size : splitAtCommas(sizes)) {
    const std::optional<int64_t> number = parseNumber<int64_t>(size);
    if (number)
      shape.push_back(*number < 0 ? Dim() : Dim::number(*number));
    else if (size == "?")
      shape.emplace_back();
    else if (size.consume_front("%") && !size.empty())
      shape.push_back(dims.symbol(size));
    else
      return std::nullopt;
  }
  const DType dtype = parseDType(suffix).value_or(DType::Unknown);
  return Type::ranked(llvm::is_contained(dtypes, dtype) ? dtype : DType::Unknown, shape, dims);
}

std::optional<std::string> spellType(const Type& type) {
  if (type.dtype != DType::Unknown && !llvm::is_contained(dtypes, type.dtype))
    return std::nullopt;
  const auto spellDim = [](Dim dim) { return dim.isNumber() ? std::to_string(dim.value()) : "?"; };
  return fmt::format("({}){}", llvm::join(llvm::map_range(type.shape.array(), spellDim), ","),
                     type.dtype == DType::Unknown ? "null" : spelling(type.dtype));
}

bool isToken(llvm::StringRef text) { return !text.empty() && llvm::none_of(text, llvm::isSpace); }

} // namespace rulec::pnnx
