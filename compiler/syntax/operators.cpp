// The part of `ExpressionBuilder` that groups the grammar's flat lists of operators by precedence.

#include "compiler/syntax/expression_builder.h"

namespace rulec::syntax {

using enum TokenKind;
using ast::BinaryOperator;
using ast::Expr;
using ast::UnaryOperator;

enum class ExpressionBuilder::Precedence : uint8_t {
  Or,
  And,
  Not,
  Comparison,
  Coalesce,
  BitOr,
  Where,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Unary,
  Power,
  Setting,
};

/// What is left of a flat list of operands and operators while it is being grouped.
struct ExpressionBuilder::Chain {
  struct Operator {
    BinaryOperator op;
    Precedence precedence;
  };

  const Parser::OperandContext* operand;
  llvm::ArrayRef<antlr4::Token*> prefixes;
  llvm::ArrayRef<Parser::LinkContext*> links;
  /// The last token before `links`.
  const antlr4::Token* last;

  const Token& firstToken() const {
    return (&unwrap(operand->start))[operand->prefixes.size() - prefixes.size()];
  }
  const Token& nextToken() const { return unwrap(links.front()->start); }
  bool continuesWith(Precedence loosest) const {
    return !links.empty() && nextOperator().precedence >= loosest;
  }

  void takeOperator() {
    operand = links.consume_front()->right;
    prefixes = operand->prefixes;
    last = operand->stop;
  }

  Operator nextOperator() const {
    // clang-format off
    switch (nextToken().kind) {
    case Or:           return {BinaryOperator::Or, Precedence::Or};
    case And:          return {BinaryOperator::And, Precedence::And};
    case Is:
    case Equal:        return {BinaryOperator::Equal, Precedence::Comparison};
    case NotEqual:     return {BinaryOperator::NotEqual, Precedence::Comparison};
    case Less:         return {BinaryOperator::Less, Precedence::Comparison};
    case LessEqual:    return {BinaryOperator::LessEqual, Precedence::Comparison};
    case Greater:      return {BinaryOperator::Greater, Precedence::Comparison};
    case GreaterEqual: return {BinaryOperator::GreaterEqual, Precedence::Comparison};
    case In:           return {BinaryOperator::In, Precedence::Comparison};
    case Not:          return {BinaryOperator::NotIn, Precedence::Comparison};
    case Coalesce:     return {BinaryOperator::Coalesce, Precedence::Coalesce};
    case Pipe:         return {BinaryOperator::BitOr, Precedence::BitOr};
    case Where:        return {{}, Precedence::Where};
    case Like:
    case With:         return {{}, Precedence::Setting};
    case Caret:        return {BinaryOperator::BitXor, Precedence::BitXor};
    case Ampersand:    return {BinaryOperator::BitAnd, Precedence::BitAnd};
    case ShiftLeft:    return {BinaryOperator::ShiftLeft, Precedence::Shift};
    case ShiftRight:   return {BinaryOperator::ShiftRight, Precedence::Shift};
    case Plus:         return {BinaryOperator::Add, Precedence::Sum};
    case Minus:        return {BinaryOperator::Subtract, Precedence::Sum};
    case Star:         return {BinaryOperator::Multiply, Precedence::Product};
    case Slash:        return {BinaryOperator::Divide, Precedence::Product};
    case Percent:      return {BinaryOperator::Modulo, Precedence::Product};
    default:           return {BinaryOperator::Power, Precedence::Power};
    }
    // clang-format on
  }
};

namespace {

bool isBareNumber(const Parser::OperandContext& operand) {
  return operand.literal && operand.literal == operand.stop && !operand.shared &&
         unwrap(operand.literal).is(Int, Float, Inf, Nan);
}

} // namespace

Expr ExpressionBuilder::expression(const Parser::ExpressionContext& context) {
  if (!context.star && context.rest.empty())
    return chain(*context.first);
  const Nesting nesting(*this, context.rest.size() + (context.star ? 1 : 0), unwrap(context.start).span());
  if (nesting.isRefused())
    return {spanOf(context), {}};
  if (!context.star)
    return conditional(context, 0);
  return {spanOf(context), ast::StarExpr{unwrap(context.star).is(StarStar), boxed(conditional(context, 0))}};
}

Expr ExpressionBuilder::conditional(const Parser::ExpressionContext& context, size_t index) {
  const Parser::ChainContext& value = index == 0 ? *context.first : *context.rest[index - 1];
  if (index == context.conditions.size())
    return chain(value);
  return {spanOf(value).through(spanOf(context)),
          ast::ConditionalExpr{boxed(chain(*context.conditions[index])), boxed(chain(value)),
                               boxed(conditional(context, index + 1))}};
}

Expr ExpressionBuilder::chain(const Parser::ChainContext& context) {
  if (context.links.empty() && context.first->prefixes.empty())
    return operand(*context.first);
  size_t levels = context.first->prefixes.size();
  for (const Parser::LinkContext* link : context.links)
    levels += 1 + (link->right ? link->right->prefixes.size() : 0);
  const Nesting nesting(*this, levels, unwrap(context.start).span());
  if (nesting.isRefused())
    return {spanOf(context), {}};
  Chain rest{context.first, context.first->prefixes, context.links, context.first->stop};
  return binary(rest, Precedence::Or);
}

/// Precedence climbing: takes an operand, then every operator that binds at least as tightly as `loosest`.
Expr ExpressionBuilder::binary(Chain& chain, Precedence loosest) {
  const Token& first = chain.firstToken();
  Expr left = unary(chain);
  while (chain.continuesWith(loosest)) {
    const auto [op, precedence] = chain.nextOperator();
    const Token& token = chain.nextToken();
    if (token.is(Is)) {
      const Parser::LinkContext& link = *chain.links.consume_front();
      chain.last = link.stop;
      left = {{},
              ast::UnaryExpr{link.negation ? UnaryOperator::IsNotNone : UnaryOperator::IsNone,
                             boxed(std::move(left))}};
    } else if (token.is(With)) {
      const Parser::LinkContext& link = *chain.links.consume_front();
      chain.last = link.stop;
      left = {{}, ast::WithExpr{boxed(std::move(left)), settings(*link.settings)}};
    } else if (token.is(Like)) {
      chain.takeOperator();
      left = {{}, ast::LikeExpr{boxed(std::move(left)), boxed(unary(chain))}};
    } else if (token.is(Where)) {
      left = where(chain, std::move(left));
    } else if (precedence == Precedence::Comparison) {
      left = comparison(chain, std::move(left));
    } else {
      const bool groupsRight = op == BinaryOperator::Coalesce || op == BinaryOperator::Power;
      chain.takeOperator();
      Expr right = binary(chain, groupsRight ? precedence : Precedence(static_cast<int>(precedence) + 1));
      left = {{}, ast::BinaryExpr{op, token.span(), boxed(std::move(left)), boxed(std::move(right))}};
    }
    left.span = spanBetween(first, chain.last);
  }
  return left;
}

Expr ExpressionBuilder::comparison(Chain& chain, Expr first) {
  ast::ComparisonExpr result;
  result.operands.push_back(std::move(first));
  while (chain.continuesWith(Precedence::Comparison) && !chain.nextToken().is(Is)) {
    result.operators.push_back(chain.nextOperator().op);
    chain.takeOperator();
    result.operands.push_back(binary(chain, Precedence::Coalesce));
  }
  return {{}, std::move(result)};
}

Expr ExpressionBuilder::where(Chain& chain, Expr value) {
  const Token& keyword = chain.nextToken();
  ast::Identifier name = newName(chain.links.front()->name);
  chain.takeOperator();
  ast::Statement binding;
  binding.targets.push_back({name.span, ast::NameExpr{std::move(name.text)}});
  binding.value = boxed(binary(chain, Precedence::BitXor));
  binding.span = name.span.through(binding.value->span);
  ast::BlockExpr block{{}, boxed(std::move(value))};
  block.lines.push_back({ast::Section::Kind::Let, keyword.span(), {}});
  block.lines.back().statements.push_back(std::move(binding));
  return {{}, std::move(block)};
}

Expr ExpressionBuilder::unary(Chain& chain) {
  if (chain.prefixes.empty())
    return operand(*chain.operand);
  const Token& prefix = unwrap(chain.prefixes.consume_front());
  if (prefix.is(Minus) && chain.prefixes.empty() && isBareNumber(*chain.operand) &&
      !chain.continuesWith(Precedence::Power))
    return literal(unwrap(chain.operand->literal), &prefix);

  UnaryOperator op = UnaryOperator::Not;
  if (prefix.is(Minus, Plus))
    op = prefix.is(Minus) ? UnaryOperator::Negate : UnaryOperator::Plus;
  else if (prefix.is(Tilde))
    op = UnaryOperator::Invert;
  Expr inner = binary(chain, prefix.is(Not) ? Precedence::Not : Precedence::Unary);
  return {spanBetween(prefix, chain.last), ast::UnaryExpr{op, boxed(std::move(inner))}};
}

} // namespace rulec::syntax
