// `f"mul(@0,{k: float})"`, as a pattern and as an expression.
#include "compiler/check/expressions.h"
#include "compiler/check/patterns.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// What may fill a hole.
struct Filling {
  llvm::StringRef name;
  /// Lists the places at which it may end.
  Instruction ends;
  /// Reads it, unless it stays a `str`.
  std::optional<Instruction> parse;
};

constexpr Filling fillings[] = {{"str", Instruction::TextEnds, {}},
                                {"term", Instruction::TermEnds, {}},
                                {"int", Instruction::IntEnds, Instruction::Int},
                                {"float", Instruction::FloatEnds, Instruction::Float}};

const Filling& fillingOf(const ast::Expr& hole, Diagnostics& diagnostics) {
  const auto* typed = hole.as<ast::TypedExpr>();
  if (!typed)
    return fillings[0];
  for (const Filling& filling : fillings)
    if (typed->type.span.text() == filling.name)
      return filling;
  diagnostics.error(typed->type.span, "a hole in a text holds a 'str', a 'term', an 'int' or a 'float'");
  return fillings[0];
}

} // namespace

/// Each hole is a choice of where it ends. No part of the text is copied until all holes have a place.
void PatternChecker::constrainText(const ast::TextExpr& syntax, Span span, const Subject& subject,
                                   Names& names) {
  Expr text = subject.value;
  if (!cannotBind_.empty())
    diagnostics_.error(span, "a text with holes cannot stand {}", cannotBind_);
  else if (!text.type.isText() && !text.isError())
    diagnostics_.error(span, "{} must be {}, not a text", subject.description, text.type);
  if (!cannotBind_.empty() || !text.type.isText())
    text = errorExpr(span);

  const auto piece = [&](size_t index) { return stringConstant(syntax.pieces[index], span); };
  const auto after = [&](Expr position, size_t index) {
    return build_.call(Instruction::Offset,
                       exprs(std::move(position), intConstant(std::ssize(syntax.pieces[index]), span)), span);
  };
  require(build_.call(Instruction::IsFramedBy, {text, piece(0), piece(syntax.holes.size())}, span));
  Expr begin = after(intConstant(0, span), 0);
  std::vector<Expr> parts;
  for (const auto& [index, hole] : llvm::enumerate(syntax.holes)) {
    const Filling& filling = fillingOf(hole, diagnostics_);
    if (filling.parse && syntax.pieces[index].empty())
      require(build_.call(Instruction::IsOutsideNumber, {text, begin}, span));
    const LocalId end = build_.addLocal(Type::Int, hole.span);
    const Expr isLast = boolConstant(index + 1 == syntax.holes.size(), span);
    variant_.steps.push_back(
        {purpose_, end, build_.call(filling.ends, {text, begin, piece(index + 1), isLast}, span), true});
    Expr part = build_.call(Instruction::TextBetween, {text, begin, build_.read(end, span)}, hole.span);
    parts.push_back(filling.parse ? build_.call(*filling.parse, exprs(std::move(part)), hole.span) : part);
    begin = after(build_.read(end, span), index + 1);
  }

  for (auto [hole, part] : llvm::zip_equal(syntax.holes, parts)) {
    const auto* typed = hole.as<ast::TypedExpr>();
    // Even a number without a name has to be one.
    const LocalId filled = build_.addLocal(part.type, hole.span);
    variant_.steps.push_back({purpose_, filled, std::move(part)});
    constrain(typed ? *typed->operand : hole, {build_.read(filled, hole.span), "this hole", nullptr}, names);
  }
}

Expr ExpressionChecker::visit(const ast::TextExpr& text, Span span, const Type& /*hint*/) {
  std::vector<Expr> parts = exprs(stringConstant(text.pieces.front(), span));
  for (const auto& [hole, piece] : llvm::zip_equal(text.holes, llvm::drop_begin(text.pieces))) {
    parts.push_back(build_.call(Instruction::Str, exprs(infer(hole)), hole.span));
    parts.push_back(stringConstant(piece, span));
  }
  return build_.call(Instruction::Join,
                     exprs(stringConstant("", span), listOf(Type::Str, std::move(parts), span)), span);
}

} // namespace rulec::check
