#include "compiler/graph_text/read_type.h"

#include "compiler/syntax/dtype_as_name.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::graph_text {
namespace {

/// `length#2` is the second size that an ONNX file calls `length`.
bool isNamesake(llvm::StringRef symbol) {
  const auto [name, ordinal] = symbol.rsplit('#');
  return !name.empty() && !ordinal.empty() && llvm::all_of(ordinal, llvm::isDigit);
}

std::string firstNamesakeOf(llvm::StringRef name) { return name.str() + "#1"; }

Dim symbolCalled(llvm::StringRef name, DimTable& dims) {
  if (isNamesake(name))
    return dims.namesake(name);
  return dims.hasNamesake(firstNamesakeOf(name)) ? dims.namesake(firstNamesakeOf(name)) : dims.symbol(name);
}

using DimOperation = Dim (DimTable::*)(Dim, Dim);

DimOperation operationOf(ast::BinaryOperator op) {
  switch (op) {
  case ast::BinaryOperator::Add:
    return &DimTable::add;
  case ast::BinaryOperator::Subtract:
    return &DimTable::subtract;
  case ast::BinaryOperator::Multiply:
    return &DimTable::multiply;
  case ast::BinaryOperator::Modulo:
    return &DimTable::modulo;
  default:
    return nullptr;
  }
}

DimOperation operationOf(const ast::CallExpr& call) {
  if (call.callees.size() != 1 || call.arguments.size() != 2)
    return nullptr;
  const std::string& name = call.callees.front().text;
  if (name == "div")
    return &DimTable::floorDivide;
  if (name == "min")
    return &DimTable::min;
  return name == "max" ? &DimTable::max : nullptr;
}

std::optional<Dim> readDim(const ast::Expr& expr, DimTable& dims, Diagnostics& diagnostics) {
  const auto apply = [&](DimOperation operation, const ast::Expr& left, const ast::Expr& right) {
    const std::optional<Dim> a = readDim(left, dims, diagnostics);
    const std::optional<Dim> b = readDim(right, dims, diagnostics);
    return a && b ? std::optional((dims.*operation)(*a, *b)) : std::nullopt;
  };

  if (isBlank(expr))
    return Dim();
  if (const auto* number = expr.as<ast::IntLiteral>())
    return Dim::number(number->value);
  if (const auto* symbol = expr.as<ast::NameExpr>())
    return symbolCalled(symbol->name, dims);
  if (const auto* unary = expr.as<ast::UnaryExpr>(); unary && unary->op == ast::UnaryOperator::Negate) {
    const std::optional<Dim> operand = readDim(*unary->operand, dims, diagnostics);
    return operand ? std::optional(dims.subtract(Dim::number(0), *operand)) : std::nullopt;
  }
  if (const auto* binary = expr.as<ast::BinaryExpr>(); binary && operationOf(binary->op))
    return apply(operationOf(binary->op), *binary->left, *binary->right);
  if (const auto* call = expr.as<ast::CallExpr>(); call && operationOf(*call))
    return apply(operationOf(*call), *call->arguments[0].value, *call->arguments[1].value);
  if (!expr.is<ast::ErrorExpr>())
    diagnostics.error(expr.span,
                      "a dim is a whole number, a symbol, '_', or is made of those with "
                      "+, -, *, %, div(a, b), min(a, b) and max(a, b){}",
                      hintAtDTypeAsName(expr.span));
  return std::nullopt;
}

std::optional<Type> readElementType(const ast::Expr& expr, Diagnostics& diagnostics) {
  if (const auto* dtype = expr.as<ast::DTypeLiteral>())
    return Type::unranked(dtype->value);
  if (isBlank(expr))
    return Type();

  const auto* name = expr.as<ast::NameExpr>();
  if (name && expr.span.text().starts_with("`")) {
    Type type = Type::unranked(DType::Opaque);
    type.opaque = Name(name->name);
    return type;
  }
  if (name && name->name == spelling(DType::Opaque))
    return Type::unranked(DType::Opaque);

  std::vector<llvm::StringRef> spellings;
  for (const DType dtype : allDTypes())
    spellings.push_back(spelling(dtype));
  const std::string hint = didYouMean(expr.span.text(), spellings);
  diagnostics.error(expr.span, "unknown dtype '{}'{}", expr.span.text(),
                    hint.empty() ? "; dtypes are spelled like f32, i64 and bool" : hint);
  return std::nullopt;
}

} // namespace

bool isBlank(const ast::Expr& expr) { return expr.is<ast::NameExpr>() && expr.span.text() == "_"; }

void noteNamesakes(const ast::Expr& input, DimTable& dims) {
  const auto* typed = input.as<ast::TypedExpr>();
  if (!typed || !typed->type.dims)
    return;
  for (const ast::Expr& dim : *typed->type.dims)
    if (const auto* symbol = dim.as<ast::NameExpr>(); symbol && isNamesake(symbol->name))
      dims.namesake(firstNamesakeOf(llvm::StringRef(symbol->name).rsplit('#').first));
}

std::optional<Type> readType(const ast::ValueType& type, DimTable& dims, Diagnostics& diagnostics) {
  if (type.isConst) {
    diagnostics.error(type.span, "in a graph, 'const' starts a line: const NAME: TYPE = ELEMENTS");
    return std::nullopt;
  }
  std::optional<Type> result = readElementType(*type.dtype, diagnostics);
  if (!result || !type.dims)
    return result;

  llvm::SmallVector<Dim, 6> shape;
  for (const ast::Expr& expr : *type.dims) {
    const std::optional<Dim> dim = readDim(expr, dims, diagnostics);
    if (!dim)
      return std::nullopt;
    if (dim->isNumber() && dim->value() < 0) {
      diagnostics.error(expr.span, "a dim cannot be negative; '_' is an unknown one");
      return std::nullopt;
    }
    shape.push_back(*dim);
  }
  result->hasRank = true;
  result->shape = dims.shape(shape);
  return result;
}

} // namespace rulec::graph_text
