#include "compiler/graph_text/read_argument.h"

#include "compiler/graph_text/read_tensor.h"
#include "compiler/graph_text/read_type.h"
#include "runtime/io/printing/spelling.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::graph_text {
namespace {

template <typename T> Attribute literal(ArgumentKind kind, T value) { return {Name(), kind, toWord(value)}; }

std::optional<ArgumentKind> emptyListKind(const ast::Expr& expr) {
  for (const auto& [kind, function] : listFunctions)
    if (const ast::Expr* list = soleArgumentOf(expr, function); list && elementsOf(*list).empty())
      return kind;
  return std::nullopt;
}

std::optional<Attribute> readElement(const ast::Expr& expr, Model& model, Diagnostics& diagnostics) {
  if (const auto* flag = expr.as<ast::BoolLiteral>())
    return literal(ArgumentKind::Bool, flag->value);
  if (const std::optional<Number> number = asNumber(expr))
    return number->integer ? literal(ArgumentKind::Int, *number->integer)
                           : literal(ArgumentKind::Float, number->real);
  if (const auto* string = expr.as<ast::StringLiteral>())
    return literal(ArgumentKind::Str, Text::copy(model.arena(), string->value));
  if (const auto* dtype = expr.as<ast::DTypeLiteral>())
    return literal(ArgumentKind::DType, dtype->value);
  if (const auto* typed = expr.as<ast::TypedExpr>()) {
    std::optional<Tensor> tensor = readTypedTensor(*typed, model, diagnostics);
    if (!tensor)
      return std::nullopt;
    return literal(ArgumentKind::Tensor, model.save(std::move(*tensor)));
  }
  if (!expr.is<ast::ErrorExpr>())
    diagnostics.error(expr.span, "expected a number, a bool, a string, a dtype or a flat list of them; "
                                 "a graph computes only with ops");
  return std::nullopt;
}

std::optional<Attribute> readList(llvm::ArrayRef<ast::Expr> exprs, Model& model, Diagnostics& diagnostics) {
  const bool hasFloat = llvm::any_of(exprs, [](const ast::Expr& expr) {
    const std::optional<Number> number = asNumber(expr);
    return number && !number->integer;
  });
  ArgumentKind kind = ArgumentKind::Int;
  llvm::SmallVector<Word> words;
  for (const ast::Expr& expr : exprs) {
    std::optional<Attribute> element = readElement(expr, model, diagnostics);
    if (!element)
      return std::nullopt;
    if (hasFloat && element->kind == ArgumentKind::Int)
      element = literal(ArgumentKind::Float, static_cast<double>(element->as<int64_t>()));
    if (!words.empty() && element->kind != kind) {
      diagnostics.error(expr.span, "the elements of a list must be of one type");
      return std::nullopt;
    }
    kind = element->kind;
    words.push_back(element->value);
  }
  return literal(listKind(kind), List<Word>::copy(model.arena(), words));
}

} // namespace

bool isLiteralCall(const ast::Expr& expr) { return soleArgumentOf(expr, "opaque") || emptyListKind(expr); }

std::optional<Tensor> readTypedTensor(const ast::TypedExpr& typed, const Model& model,
                                      Diagnostics& diagnostics) {
  const std::optional<Type> type = readType(typed.type, model.dims(), diagnostics);
  return type ? readTensor(*typed.operand, *type, typed.type.span, model.limits, diagnostics) : std::nullopt;
}

std::optional<Attribute> readLiteralArgument(const ast::Expr& expr, Model& model, Diagnostics& diagnostics) {
  if (const auto* list = expr.as<ast::ListExpr>())
    return readList(list->elements, model, diagnostics);
  if (const std::optional<ArgumentKind> kind = emptyListKind(expr))
    return literal(*kind, List<Word>());
  if (const ast::Expr* string = soleArgumentOf(expr, "opaque")) {
    const std::optional<std::string> bytes = readBase64(*string, diagnostics);
    if (!bytes)
      return std::nullopt;
    return literal(ArgumentKind::Opaque, Text::copy(model.arena(), *bytes));
  }
  return readElement(expr, model, diagnostics);
}

std::optional<Attribute> readMembers(const ast::Expr& expr, const Enumeration& enumeration, Model& model,
                                     Diagnostics& diagnostics) {
  if (const auto* list = expr.as<ast::ListExpr>()) {
    llvm::SmallVector<Word> members;
    for (const ast::Expr& element : list->elements)
      if (const std::optional<Attribute> member = readMembers(element, enumeration, model, diagnostics);
          member && member->kind == ArgumentKind::Str)
        members.push_back(member->value);
    return members.size() == list->elements.size()
               ? std::optional(literal(ArgumentKind::Strs, List<Word>::copy(model.arena(), members)))
               : std::nullopt;
  }
  const auto* string = expr.as<ast::StringLiteral>();
  const auto* qualified = expr.as<ast::MemberExpr>();
  const auto* bare = expr.as<ast::NameExpr>();
  const llvm::StringRef name = string      ? llvm::StringRef(string->value)
                               : qualified ? llvm::StringRef(qualified->member.text)
                               : bare      ? llvm::StringRef(bare->name)
                                           : expr.span.text();
  int64_t unnamed = 0;
  if (llvm::is_contained(enumeration.members, name) ||
      (string && !enumeration.isDeclared && !name.getAsInteger(10, unnamed)))
    return literal(ArgumentKind::Str, Text::copy(model.arena(), name));
  diagnostics.error(expr.span, "{} has no member '{}'{}", enumeration.name, name,
                    didYouMean(name, enumeration.members));
  return std::nullopt;
}

} // namespace rulec::graph_text
