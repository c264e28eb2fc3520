// Builds expressions and statements from what the generated parser recognized.
#pragma once

#include "compiler/syntax/antlr_adapter.h"
#include "compiler/syntax/ast.h"
#include "grammar/RulesParser.h"

namespace rulec::syntax {

using Parser = grammar::RulesParser;

inline ast::ExprPtr boxed(ast::Expr&& expr) { return std::make_unique<ast::Expr>(std::move(expr)); }

/// A node's span leaves out parentheses that only group it, but takes in those around its operands.
inline Span spanBetween(const Token& first, const antlr4::Token* last) {
  return first.span().through(unwrap(last).span());
}

class ExpressionBuilder {
public:
  ExpressionBuilder(size_t maxNesting, Diagnostics& diagnostics)
      : maxNesting_(maxNesting), diagnostics_(diagnostics) {}

  ast::Expr expression(const Parser::ExpressionContext& context);
  /// `a, b`, and also `(a, b)`.
  std::vector<ast::Expr> unpacked(const Parser::ExpressionListContext& context);
  ast::Statement statement(const Parser::StatementContext& context);
  std::vector<ast::Statement> block(const Parser::BlockContext& context);

  /// `(name = value, ...)`
  std::vector<ast::Argument> settings(const Parser::ArgumentListContext& context);

  ast::Identifier identifier(const antlr4::Token* name);
  /// An identifier that something is to be called by, so not a dtype.
  ast::Identifier newName(const antlr4::Token* name);
  ast::Identifier dottedName(const antlr4::ParserRuleContext& context);
  std::vector<ast::Identifier> opChoice(const Parser::OpChoiceContext& context);

private:
  class Nesting;
  struct Chain;
  enum class Precedence : uint8_t;

  ast::Expr conditional(const Parser::ExpressionContext& context, size_t index);
  ast::Expr chain(const Parser::ChainContext& context);
  ast::Expr binary(Chain& chain, Precedence loosest);
  ast::Expr comparison(Chain& chain, ast::Expr first);
  ast::Expr where(Chain& chain, ast::Expr value);
  ast::Expr unary(Chain& chain);
  ast::Expr operand(const Parser::OperandContext& context);
  ast::Expr primary(const Parser::OperandContext& context);
  ast::Expr nameOrDType(const Token& token);
  ast::Expr literal(const Token& token, const Token* minus);
  ast::Expr group(const Parser::GroupContext& context);
  ast::ComprehensionExpr comprehension(const Parser::ExpressionContext& element,
                                       llvm::ArrayRef<Parser::ForClauseContext*> clauses);
  void addClause(std::vector<ast::ComprehensionExpr::Clause>& clauses,
                 const Parser::ForTargetListContext& targets, ast::Expr iterable);
  ast::Expr text(const Parser::OperandContext& context);
  ast::Expr subscripted(ast::Expr base, llvm::ArrayRef<Parser::SubscriptContext*> subscripts);
  ast::Expr applySuffix(ast::Expr base, const Parser::SuffixContext& suffix);
  ast::CallExpr call(std::vector<ast::Identifier> callees, const Parser::ArgumentListContext& context);
  ast::Argument argument(const Parser::ArgumentContext& context);
  ast::ValueType valueType(const Parser::ValueTypeContext& context);
  std::vector<ast::Expr> elements(const Parser::ExpressionListContext& context);
  ast::Expr oneOrList(const Parser::ExpressionListContext& context);
  ast::ExprPtr optionalExpression(const Parser::ExpressionContext* context);
  void refuseReservedWord(const ast::Expr& target);

  size_t maxNesting_;
  Diagnostics& diagnostics_;
  size_t depth_ = 0;
  /// So that one expression is refused once, and not at each of its branches.
  bool isTooDeep_ = false;
};

/// Counts the levels that a construct may add to the tree, before any of them is built.
class ExpressionBuilder::Nesting {
public:
  Nesting(ExpressionBuilder& builder, size_t levels, Span where) : builder_(builder), levels_(levels) {
    builder.depth_ += levels;
    if (isRefused() && !std::exchange(builder.isTooDeep_, true))
      reportTooDeep(where, builder.maxNesting_, builder.diagnostics_);
  }
  ~Nesting() {
    builder_.depth_ -= levels_;
    builder_.isTooDeep_ = builder_.isTooDeep_ && builder_.depth_ > 0;
  }

  bool isRefused() const { return builder_.depth_ > builder_.maxNesting_; }

private:
  ExpressionBuilder& builder_;
  size_t levels_;
};

} // namespace rulec::syntax
