// Operators, and what conditions tell about optionals.
#include "compiler/check/expressions.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {

using ast::BinaryOperator;
using ast::UnaryOperator;

namespace {

/// For the operators that are one call. That of `>` and `>=` takes the operands swapped.
Instruction instructionFor(BinaryOperator op) {
  switch (op) {
  case BinaryOperator::Less:
  case BinaryOperator::Greater:
    return Instruction::Less;
  case BinaryOperator::LessEqual:
  case BinaryOperator::GreaterEqual:
    return Instruction::LessEqual;
  case BinaryOperator::BitOr:
    return Instruction::BitOr;
  case BinaryOperator::BitXor:
    return Instruction::BitXor;
  case BinaryOperator::BitAnd:
    return Instruction::BitAnd;
  case BinaryOperator::ShiftLeft:
    return Instruction::ShiftLeft;
  case BinaryOperator::ShiftRight:
    return Instruction::ShiftRight;
  case BinaryOperator::Add:
    return Instruction::Add;
  case BinaryOperator::Subtract:
    return Instruction::Subtract;
  case BinaryOperator::Multiply:
    return Instruction::Multiply;
  case BinaryOperator::Divide:
    return Instruction::Divide;
  case BinaryOperator::Modulo:
    return Instruction::Modulo;
  case BinaryOperator::Power:
    return Instruction::Power;
  case BinaryOperator::Or:
  case BinaryOperator::And:
  case BinaryOperator::Equal:
  case BinaryOperator::NotEqual:
  case BinaryOperator::In:
  case BinaryOperator::NotIn:
  case BinaryOperator::Coalesce:
    break;
  }
  llvm_unreachable("the other operators have forms of their own");
}

} // namespace

void ExpressionChecker::assume(const ast::Expr& condition, bool outcome) {
  if (const auto* binary = condition.as<ast::BinaryExpr>()) {
    if (binary->op == (outcome ? BinaryOperator::And : BinaryOperator::Or)) {
      assume(*binary->left, outcome);
      assume(*binary->right, outcome);
    }
    return;
  }
  const auto* unary = condition.as<ast::UnaryExpr>();
  if (unary && unary->op == UnaryOperator::Not)
    assume(*unary->operand, !outcome);
  if (!unary || unary->op != (outcome ? UnaryOperator::IsNotNone : UnaryOperator::IsNone))
    return;
  if (const auto* name = unary->operand->as<ast::NameExpr>())
    if (const std::optional<LocalId> local = scope_.find(name->name))
      scope_.narrow(*local);
}

/// An operand of arithmetic. If the result has to be an integer, an `item` in it has to be one too.
Expr ExpressionChecker::number(const ast::Expr& syntax, const Type& hint) {
  Expr value = infer(syntax, hint);
  const Type& wanted = hint.is(Type::Optional) ? hint.element() : hint;
  if (value.type.is(Type::Item) && (wanted.is(Type::Int) || wanted.is(Type::Dim)))
    return build_.convert(std::move(value), Type::Int);
  if (value.type.isListOf(Type::Item) && (wanted.isListOf(Type::Int) || wanted.isListOf(Type::Dim)))
    return build_.convert(std::move(value), Type::list(Type::Int));
  return value;
}

/// The operand of `is none` or `??`, which may already have been narrowed.
Expr ExpressionChecker::optional(const ast::Expr& syntax, const Type& hint) {
  Expr value = infer(syntax, hint);
  if (value.calls(Instruction::Unwrap))
    return std::move(value.operands[0]);
  if (value.isError())
    return errorExpr(syntax.span);
  if (!value.type.is(Type::Optional))
    diagnostics_.warning(syntax.span, "'{}' is never none", syntax.span.text());
  const Type type = Type::optional(value.type);
  return build_.convert(std::move(value), type);
}

Expr ExpressionChecker::isNone(const ast::Expr& syntax, Span span) {
  return build_.call(Instruction::IsNone, exprs(optional(syntax, {})), span);
}

Expr ExpressionChecker::visit(const ast::UnaryExpr& unary, Span span, const Type& hint) {
  switch (unary.op) {
  case UnaryOperator::Not:
    return build_.negate(condition(*unary.operand));
  case UnaryOperator::IsNone:
    return isNone(*unary.operand, span);
  case UnaryOperator::IsNotNone:
    return build_.negate(isNone(*unary.operand, span));
  case UnaryOperator::Plus:
    return number(*unary.operand, hint);
  case UnaryOperator::Invert:
    return build_.call(Instruction::Invert, exprs(number(*unary.operand, Type::Int)), span);
  case UnaryOperator::Negate:
    break;
  }
  Expr operand = number(*unary.operand, hint);
  if (operand.kind == Expr::Constant && operand.type.is(Type::Float))
    return constant(Type::Float, -fromWord<double>(operand.word), span);
  return build_.call(Instruction::Negate, exprs(std::move(operand)), span);
}

Expr ExpressionChecker::coalesce(const ast::BinaryExpr& binary, Span span, const Type& hint) {
  Expr left = optional(*binary.left, hint);
  Expr right = infer(*binary.right, hint);
  if (left.isError())
    return left;
  const Type type = unify(left.type.element(), right, hint, "both sides of '?\?'");
  return build_.share(std::move(left), [&](const Expr& maybe) {
    return ifThenElse(build_.call(Instruction::IsNone, {maybe}, span), build_.convert(std::move(right), type),
                      build_.convert(build_.call(Instruction::Unwrap, {maybe}, span), type));
  });
}

Expr ExpressionChecker::visit(const ast::BinaryExpr& binary, Span span, const Type& hint) {
  if (binary.op == BinaryOperator::Coalesce)
    return coalesce(binary, span, hint);
  if (binary.op == BinaryOperator::And || binary.op == BinaryOperator::Or) {
    const bool isAnd = binary.op == BinaryOperator::And;
    Expr left = condition(*binary.left);
    Expr right = build_.condition(inferAssuming(*binary.left, isAnd, *binary.right, {}));
    return isAnd ? both(std::move(left), std::move(right)) : either(std::move(left), std::move(right));
  }

  const Type operandHint = binary.op == BinaryOperator::Divide ? Type() : hint;
  Expr left = number(*binary.left, operandHint);
  Expr right = number(*binary.right, operandHint);
  // In Python `2 ** -1` is a float, and here a type cannot wait for the exponent's value.
  const auto* exponent = binary.op == BinaryOperator::Power ? binary.right->as<ast::IntLiteral>() : nullptr;
  if (exponent && exponent->value < 0)
    right = build_.convert(std::move(right), Type::Float);
  return build_.call(instructionFor(binary.op), exprs(std::move(left), std::move(right)),
                     binary.operatorSpan);
}

Expr ExpressionChecker::visit(const ast::ComparisonExpr& comparison, Span /*span*/, const Type& /*hint*/) {
  return comparisons(comparison, 0, infer(comparison.operands.front()));
}

/// The chain from operator `index` on, whose left operand has been checked.
Expr ExpressionChecker::comparisons(const ast::ComparisonExpr& comparison, size_t index, Expr left) {
  const BinaryOperator op = comparison.operators[index];
  // Next to a member of an enumeration, a bare name is another member.
  const bool isSearch = op == BinaryOperator::In || op == BinaryOperator::NotIn;
  const Type hint = !left.type.mentions(Type::Enum) ? Type() : isSearch ? Type::list(left.type) : left.type;
  Expr right = infer(comparison.operands[index + 1], hint);
  const Span span = comparison.operands[index].span.through(right.span);
  if (index + 1 == comparison.operators.size())
    return compare(op, std::move(left), std::move(right), span);
  return build_.share(std::move(right), [&](const Expr& middle) {
    Expr first = build_.condition(compare(op, std::move(left), middle, span));
    Expr rest = build_.condition(comparisons(comparison, index + 1, middle));
    first.isWritten = true;
    rest.isWritten = index + 2 == comparison.operators.size();
    return both(std::move(first), std::move(rest));
  });
}

Expr ExpressionChecker::compare(BinaryOperator op, Expr left, Expr right, Span span) {
  const bool isEquality = op == BinaryOperator::Equal || op == BinaryOperator::NotEqual;
  if (isEquality && llvm::is_contained({left.type, right.type}, Type::optional(Type::Never))) {
    diagnostics_.error(span, "write 'is {}none' to test an optional",
                       op == BinaryOperator::Equal ? "" : "not ");
    return errorExpr(span);
  }
  switch (op) {
  case BinaryOperator::Equal:
    return build_.equal(std::move(left), std::move(right), span);
  case BinaryOperator::NotEqual: {
    Expr equal = build_.equal(std::move(left), std::move(right), span);
    return equal.type.is(Type::Tensor) ? build_.call(Instruction::NotEqual, std::move(equal.operands), span)
                                       : build_.negate(std::move(equal));
  }
  case BinaryOperator::In:
    return contains(std::move(right), std::move(left), span);
  case BinaryOperator::NotIn:
    return build_.negate(contains(std::move(right), std::move(left), span));
  case BinaryOperator::Greater:
  case BinaryOperator::GreaterEqual:
    build_.readComparedAttribute(left, right);
    return build_.call(instructionFor(op), exprs(std::move(right), std::move(left)), span);
  default:
    build_.readComparedAttribute(left, right);
    return build_.call(instructionFor(op), exprs(std::move(left), std::move(right)), span);
  }
}

Expr ExpressionChecker::contains(Expr container, Expr element, Span span) {
  if (container.isError() || element.isError() || build_.rejectOptional(container))
    return errorExpr(span);
  if (container.type.is(Type::Str) && element.type.is(Type::Str))
    return build_.call(Instruction::IsSubstring, exprs(std::move(element), std::move(container)), span);
  if (container.type.isListOf(Type::Attribute))
    return build_.call(
        Instruction::HasAttribute,
        exprs(std::move(container), build_.expect(std::move(element), Type::Str, "the name of an attribute")),
        span);
  if (!container.type.is(Type::List)) {
    diagnostics_.error(container.span, "'in' needs a list on its right, not {}{}", container.type,
                       hintAtReading(container.type));
    return errorExpr(span);
  }
  return build_.share(std::move(element), [&](const Expr& wanted) {
    Expr tests = build_.collected(std::move(container));
    ExprBuilder::mapYields(tests.operands[0],
                           [&](Expr each) { return build_.equal(wanted, std::move(each), span); });
    return build_.any(std::move(tests), span);
  });
}

} // namespace rulec::check
