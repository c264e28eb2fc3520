#include "runtime/kernels/elements.h"

#include "runtime/kernels/elementwise.h"
#include "runtime/kernels/narrow_float.h"

namespace rulec::kernels {
namespace {

std::optional<int64_t> exactInt(double value) {
  if (value >= -0x1p63 && value < 0x1p63 && value == std::trunc(value))
    return static_cast<int64_t>(value);
  return std::nullopt;
}

template <typename Number> std::optional<Number> loadOne(const Tensor& tensor, size_t index) {
  Number value = 0;
  if (index >= tensor.elementCount() || !load(tensor, {static_cast<int64_t>(index)}, &value))
    return std::nullopt;
  return value;
}

template <typename Number>
std::optional<List<Number>> toList(const Tensor& tensor, Arena& arena,
                                   std::optional<Number> (*elementAt)(const Tensor&, size_t)) {
  if (!isNumeric(tensor.dtype()))
    return std::nullopt;
  bool isExact = true;
  const auto list = List<Number>::generate(arena, tensor.elementCount(), [&](size_t i) {
    const std::optional<Number> element = elementAt(tensor, i);
    isExact = isExact && element;
    return element.value_or(0);
  });
  return isExact ? std::optional(list) : std::nullopt;
}

template <typename Element> Tensor fromElements(DType dtype, Ints shape, llvm::ArrayRef<Element> elements) {
  Tensor tensor = Tensor::copy(
      dtype, shape, {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)});
  tensor.setLoose(dtype != DType::Bool);
  return tensor;
}

/// False if there are no elements. The first one alone settles most cases, without touching the others.
template <typename Number, typename Predicate> bool hasOnly(const Tensor& tensor, Predicate holds) {
  const std::optional<Number> first = loadOne<Number>(tensor, 0);
  return first && holds(*first) && everyElement<Number>(tensor, holds);
}

} // namespace

std::optional<int64_t> intAt(const Tensor& tensor, size_t index) {
  if (!isFloat(tensor.dtype()))
    return loadOne<int64_t>(tensor, index);
  const std::optional<double> value = loadOne<double>(tensor, index);
  return value ? exactInt(*value) : std::nullopt;
}

std::optional<double> floatAt(const Tensor& tensor, size_t index) {
  if (isFloat(tensor.dtype()))
    return loadOne<double>(tensor, index);
  const std::optional<int64_t> value = loadOne<int64_t>(tensor, index);
  if (!value || exactInt(static_cast<double>(*value)) != value)
    return std::nullopt;
  return static_cast<double>(*value);
}

std::optional<List<int64_t>> toInts(const Tensor& tensor, Arena& arena) {
  return toList(tensor, arena, intAt);
}

std::optional<List<double>> toFloats(const Tensor& tensor, Arena& arena) {
  return toList(tensor, arena, floatAt);
}

Tensor fromInts(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> elements) {
  return fromElements(DType::I64, shape, elements);
}

Tensor fromFloats(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<double> elements) {
  return fromElements(DType::F64, shape, elements);
}

Tensor fromBools(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<bool> elements) {
  return fromElements(DType::Bool, shape, elements);
}

std::optional<Tensor> storeAs(const Tensor& tensor, DType dtype) {
  // The result is in proportion to a tensor that exists.
  return cast(tensor, dtype, Conversion::Exact, {.maxBytes = SIZE_MAX, .staysFinite = true});
}

double roundTo(double value, DType dtype) {
  if (dtype == DType::F32)
    return static_cast<float>(value);
  const NarrowFloat* format = NarrowFloat::of(dtype);
  if (!format || std::isnan(value))
    return value;
  const std::optional<uint32_t> code = format->encode(value);
  return code ? format->decode(*code) : std::copysign(std::numeric_limits<double>::infinity(), value);
}

bool allEqual(const Tensor& tensor, int64_t number) {
  if (isFloat(tensor.dtype()))
    return allEqual(tensor, static_cast<double>(number));
  return hasOnly<int64_t>(tensor, [number](int64_t element) { return element == number; });
}

bool allEqual(const Tensor& tensor, double number) {
  if (!isFloat(tensor.dtype())) {
    const std::optional<int64_t> whole = exactInt(number);
    return whole && allEqual(tensor, *whole);
  }
  const double rounded = roundTo(number, tensor.dtype());
  return hasOnly<double>(tensor, [rounded](double element) { return element == rounded; });
}

bool allClose(const Tensor& tensor, double number, double tolerance) {
  const double rounded = roundTo(number, tensor.dtype());
  // Only an infinity is close to an infinity.
  const double slack = std::isinf(number) ? 0 : tolerance * std::abs(number);
  return hasOnly<double>(
      tensor, [=](double element) { return element == rounded || std::abs(element - number) <= slack; });
}

} // namespace rulec::kernels
