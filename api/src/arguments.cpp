#include "api/src/state.h"

namespace rulec::api::detail {
namespace {

template <typename Element, typename Convert> auto toVector(Word list, Convert convert) {
  std::vector<decltype(convert(Element()))> elements;
  for (const Element element : fromWord<List<Element>>(list))
    elements.push_back(convert(element));
  return elements;
}

Attribute describe(bool value, Arena& /*arena*/) { return {{}, ArgumentKind::Bool, toWord(value)}; }
Attribute describe(int64_t value, Arena& /*arena*/) { return {{}, ArgumentKind::Int, toWord(value)}; }
Attribute describe(double value, Arena& /*arena*/) { return {{}, ArgumentKind::Float, toWord(value)}; }
Attribute describe(const std::string& value, Arena& arena) {
  return {{}, ArgumentKind::Str, toWord(Text::copy(arena, value))};
}
template <typename T> Attribute describe(const std::vector<T>& values, Arena& arena) {
  const auto list = List<Word>::generate(arena, values.size(),
                                         [&](size_t index) { return describe(values[index], arena).value; });
  return {{}, listKind(describe(T(), arena).kind), toWord(list)};
}

} // namespace

Tensor viewOf(const rulec::Tensor& tensor) {
  return {spelling(tensor.dtype()).str(), tensor.shape().vec(), std::as_bytes(std::span(tensor.bytes()))};
}

Type viewOf(const rulec::Type& type, const DimTable& dims) {
  Type view;
  if (type.dtype != DType::Unknown && type.dtype != DType::Opaque)
    view.dtype = spelling(type.dtype);
  if (!type.hasRank)
    return view;
  std::vector<Dim>& shape = view.shape.emplace();
  for (const rulec::Dim dim : type.shape)
    if (dim.isNumber())
      shape.emplace_back(dim.value());
    else if (const std::optional<llvm::StringRef> symbol = dims.symbolName(dim))
      shape.emplace_back(symbol->str());
    else if (dims.isAnonymous(dim))
      shape.emplace_back();
    else
      shape.emplace_back(dims.str(dim));
  return view;
}

llvm::Expected<rulec::Type> toType(const Type& type, DimTable& dims) {
  llvm::Expected<DType> dtype = type.dtype.empty() ? DType::Unknown : toDType(type.dtype);
  if (!dtype)
    return dtype.takeError();
  if (!type.shape)
    return rulec::Type::unranked(*dtype);
  llvm::SmallVector<rulec::Dim> shape;
  for (const Dim& dim : *type.shape) {
    const auto* number = std::get_if<int64_t>(&dim);
    const auto* symbol = std::get_if<std::string>(&dim);
    shape.push_back(number && *number >= 0       ? rulec::Dim::number(*number)
                    : symbol && !symbol->empty() ? dims.symbol(*symbol)
                                                 : rulec::Dim());
  }
  return rulec::Type::ranked(*dtype, shape, dims);
}

llvm::Expected<DType> toDType(llvm::StringRef name) {
  if (const std::optional<DType> dtype = parseDType(name))
    return *dtype;
  return failure("'{}' is not a dtype; they are spelled like f32, i64 and bool", name);
}

llvm::Expected<rulec::Tensor> toTensor(const Tensor& tensor) {
  llvm::Expected<DType> dtype = toDType(tensor.dtype);
  if (!dtype)
    return dtype.takeError();
  const llvm::StringRef bytes(reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size());
  const std::optional<size_t> size = rulec::Tensor::byteSize(*dtype, tensor.shape);
  if (!size)
    return failure("a tensor needs a dtype of fixed width, and sizes that are neither negative nor huge");
  if (*size != bytes.size())
    return failure("the tensor has {} bytes, but its dtype and shape need {}", bytes.size(), *size);
  return rulec::Tensor::view(*dtype, tensor.shape, bytes);
}

std::optional<Argument> toArgument(ArgumentKind kind, Word word) {
  const auto text = [](Text value) { return value.str().str(); };
  const auto dtype = [](DType value) { return spelling(value).str(); };
  switch (kind) {
  case ArgumentKind::Bool:
    return fromWord<bool>(word);
  case ArgumentKind::Int:
    return fromWord<int64_t>(word);
  case ArgumentKind::Float:
    return fromWord<double>(word);
  case ArgumentKind::Str:
    return text(fromWord<Text>(word));
  case ArgumentKind::DType:
    return dtype(fromWord<DType>(word));
  case ArgumentKind::Tensor:
    return viewOf(*fromWord<const rulec::Tensor*>(word));
  case ArgumentKind::Bools:
    return toVector<bool>(word, [](bool value) { return int64_t{value}; });
  case ArgumentKind::Ints:
    return fromWord<List<int64_t>>(word).array().vec();
  case ArgumentKind::Floats:
    return fromWord<List<double>>(word).array().vec();
  case ArgumentKind::Strs:
    return toVector<Text>(word, text);
  case ArgumentKind::DTypes:
    return toVector<DType>(word, dtype);
  default:
    return std::nullopt;
  }
}

ArgumentKind kindOf(const Argument& argument) {
  using enum ArgumentKind;
  static constexpr ArgumentKind kinds[] = {Bool, Int, Float, Str, Ints, Floats, Strs, Tensor, Opaque};
  static_assert(std::size(kinds) == std::variant_size_v<Argument>);
  return kinds[argument.index()];
}

Attribute toAttribute(const Argument& argument, Arena& arena) {
  return std::visit(
      [&]<typename T>(const T& value) -> Attribute {
        if constexpr (llvm::is_one_of<T, Tensor, Value>::value)
          llvm_unreachable("the caller handles these");
        else
          return describe(value, arena);
      },
      argument);
}

} // namespace rulec::api::detail
