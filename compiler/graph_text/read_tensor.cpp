#include "compiler/graph_text/read_tensor.h"

#include "runtime/kernels/elements.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Endian.h>

namespace rulec::graph_text {
namespace {

void reportElement(const ast::Expr& element, llvm::StringRef wanted, Diagnostics& diagnostics) {
  if (element.is<ast::ListExpr>())
    diagnostics.error(element.span, "a constant lists its elements flat, in row-major order");
  else if (!element.is<ast::ErrorExpr>())
    diagnostics.error(element.span, "expected {}", wanted);
}

std::optional<Tensor> readStrings(llvm::ArrayRef<ast::Expr> elements, llvm::ArrayRef<int64_t> shape,
                                  Diagnostics& diagnostics) {
  std::string bytes;
  for (const ast::Expr& element : elements) {
    const auto* string = element.as<ast::StringLiteral>();
    if (!string) {
      reportElement(element, "a string", diagnostics);
      return std::nullopt;
    }
    char length[sizeof(uint64_t)];
    llvm::support::endian::write64le(length, string->value.size());
    bytes.append(length, sizeof(length)).append(string->value);
  }
  return Tensor::copy(DType::String, shape, bytes);
}

std::optional<std::vector<Number>> readNumbers(llvm::ArrayRef<ast::Expr> elements, Diagnostics& diagnostics) {
  std::vector<Number> numbers;
  for (const ast::Expr& element : elements) {
    const std::optional<Number> number = asNumber(element);
    if (!number) {
      reportElement(element, "a number", diagnostics);
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers;
}

Tensor looseTensor(llvm::ArrayRef<Number> numbers, llvm::ArrayRef<int64_t> shape) {
  if (llvm::all_of(numbers, [](const Number& number) { return number.integer.has_value(); }))
    return kernels::fromInts(shape,
                             llvm::to_vector(llvm::map_range(numbers, [](auto n) { return *n.integer; })));
  return kernels::fromFloats(shape, llvm::to_vector(llvm::map_range(numbers, [](auto n) { return n.real; })));
}

std::optional<Tensor> readListed(llvm::ArrayRef<ast::Expr> elements, DType dtype,
                                 llvm::ArrayRef<int64_t> shape, Diagnostics& diagnostics) {
  if (dtype == DType::String)
    return readStrings(elements, shape, diagnostics);
  if (elements.empty())
    return Tensor::copy(dtype, shape, "");
  const std::optional<std::vector<Number>> numbers = readNumbers(elements, diagnostics);
  if (!numbers)
    return std::nullopt;
  if (std::optional<Tensor> tensor = kernels::storeAs(looseTensor(*numbers, shape), dtype))
    return tensor;

  const auto fits = [&](Number number) {
    return kernels::storeAs(looseTensor(number, {}), dtype).has_value();
  };
  if (!fits({1, 1})) {
    diagnostics.error(elements.front().span, "{} has no literals; give the bytes as base64(\"...\")",
                      spelling(dtype));
    return std::nullopt;
  }
  const size_t misfit = llvm::find_if_not(*numbers, fits) - numbers->begin();
  const Span span = elements[std::min(misfit, elements.size() - 1)].span;
  diagnostics.error(span, "{} does not fit in {}", span.text(), spelling(dtype));
  return std::nullopt;
}

/// Repeats the only element of `one`.
Tensor repeat(const Tensor& one, llvm::ArrayRef<int64_t> shape) {
  std::string pattern = one.bytes().str();
  const unsigned width = bitWidth(one.dtype());
  for (unsigned filled = width; filled < 8; filled *= 2)
    pattern[0] = static_cast<char>(pattern[0] | pattern[0] << filled);

  Tensor tensor = Tensor::allocate(one.dtype(), shape);
  const size_t size = tensor.bytes().size();
  for (size_t offset = 0; offset < size; offset += pattern.size())
    llvm::copy(pattern, tensor.mutableData() + offset);
  if (const size_t bitsInLastByte = tensor.elementCount() * width % 8)
    tensor.mutableData()[size - 1] = static_cast<char>(pattern[0] & ((1 << bitsInLastByte) - 1));
  return tensor;
}

std::optional<Tensor> readEncoded(const ast::Expr& string, DType dtype, llvm::ArrayRef<int64_t> shape,
                                  Diagnostics& diagnostics) {
  const std::optional<size_t> size = Tensor::byteSize(dtype, shape);
  if (!size) {
    diagnostics.error(string.span, "a constant of {} lists its elements", spelling(dtype));
    return std::nullopt;
  }
  const std::optional<std::string> bytes = readBase64(string, diagnostics);
  if (!bytes)
    return std::nullopt;
  if (bytes->size() == *size)
    return Tensor::copy(dtype, shape, *bytes);
  diagnostics.error(string.span, "the type takes {} bytes, but this holds {}", *size, bytes->size());
  return std::nullopt;
}

std::optional<Tensor::Shape> shapeOf(const ast::Expr& elements, const Type& type) {
  Tensor::Shape shape;
  if (!type.hasRank && elements.is<ast::ListExpr>())
    shape.push_back(static_cast<int64_t>(elementsOf(elements).size()));
  for (const Dim dim : type.shape) {
    if (!dim.isNumber())
      return std::nullopt;
    shape.push_back(dim.value());
  }
  return shape;
}

} // namespace

std::optional<Number> asNumber(const ast::Expr& expr) {
  if (const auto* integer = expr.as<ast::IntLiteral>())
    return Number{integer->value, static_cast<double>(integer->value)};
  if (const auto* real = expr.as<ast::FloatLiteral>())
    return Number{std::nullopt, real->value};
  if (const auto* flag = expr.as<ast::BoolLiteral>())
    return Number{flag->value, static_cast<double>(flag->value)};
  const auto* unary = expr.as<ast::UnaryExpr>();
  if (unary && unary->op == ast::UnaryOperator::Negate && unary->operand->is<ast::FloatLiteral>())
    return Number{std::nullopt, -unary->operand->as<ast::FloatLiteral>()->value};
  return std::nullopt;
}

llvm::ArrayRef<ast::Expr> elementsOf(const ast::Expr& expr) {
  if (const auto* list = expr.as<ast::ListExpr>())
    return list->elements;
  return expr;
}

const ast::Expr* soleArgumentOf(const ast::Expr& expr, llvm::StringRef function) {
  const auto* call = expr.as<ast::CallExpr>();
  if (!call || call->callees.front().text != function || call->arguments.size() != 1)
    return nullptr;
  return call->arguments.front().value.get();
}

std::optional<std::string> readBase64(const ast::Expr& string, Diagnostics& diagnostics) {
  const auto* literal = string.as<ast::StringLiteral>();
  std::vector<char> bytes;
  if (literal && !llvm::errorToBool(llvm::decodeBase64(literal->value, bytes)))
    return std::string(bytes.begin(), bytes.end());
  diagnostics.error(string.span, "expected a string in base64");
  return std::nullopt;
}

std::optional<Tensor> readTensor(const ast::Expr& elements, const Type& type, Span typeSpan,
                                 const Limits& limits, Diagnostics& diagnostics) {
  const std::optional<Tensor::Shape> shape = shapeOf(elements, type);
  if (!shape || type.dtype == DType::Unknown || type.dtype == DType::Opaque) {
    diagnostics.error(typeSpan, "a constant needs a dtype and a number for each dim, as in f32[2, 3]");
    return std::nullopt;
  }
  // Strings have no width, so elements are counted as if they were bytes.
  const std::optional<size_t> count = Tensor::byteSize(DType::U8, *shape);
  const std::optional<size_t> size = Tensor::byteSize(type.dtype, *shape);
  if (!count || (!size && type.dtype != DType::String)) {
    diagnostics.error(typeSpan, "no constant can be this large");
    return std::nullopt;
  }
  if (const ast::Expr* string = soleArgumentOf(elements, "base64"))
    return readEncoded(*string, type.dtype, *shape, diagnostics);

  const llvm::ArrayRef<ast::Expr> listed = elementsOf(elements);
  if (listed.size() == *count)
    return readListed(listed, type.dtype, *shape, diagnostics);
  if (elements.is<ast::ListExpr>() || !size) {
    if (!listed.empty() && listed.front().is<ast::ListExpr>())
      reportElement(listed.front(), "", diagnostics);
    else
      diagnostics.error(elements.span, "{} has {}, but this lists {}", typeSpan.text(),
                        counted(*count, "element"), listed.size());
    return std::nullopt;
  }
  if (*size > limits.tensor) {
    diagnostics.error(typeSpan, "one number can fill at most {1} bytes, but this takes {2}; {0}",
                      howToRaise(&Limits::tensor), limits.tensor, *size);
    return std::nullopt;
  }
  const std::optional<Tensor> one = readListed(listed, type.dtype, {}, diagnostics);
  return one ? std::optional(repeat(*one, *shape)) : std::nullopt;
}

std::optional<Tensor> readUntypedTensor(const ast::Expr& elements, Diagnostics& diagnostics) {
  const llvm::ArrayRef<ast::Expr> listed = elementsOf(elements);
  const Tensor::Shape shape = *shapeOf(elements, Type());
  if (!listed.empty() && listed.front().is<ast::StringLiteral>())
    return readStrings(listed, shape, diagnostics);
  if (!listed.empty() && listed.front().is<ast::BoolLiteral>())
    return readListed(listed, DType::Bool, shape, diagnostics);
  const std::optional<std::vector<Number>> numbers = readNumbers(listed, diagnostics);
  return numbers ? std::optional(looseTensor(*numbers, shape)) : std::nullopt;
}

} // namespace rulec::graph_text
