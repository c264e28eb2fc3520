#include "compiler/syntax/expression_builder.h"

#include "compiler/syntax/lexer.h"
#include "compiler/syntax/literals.h"

#include <limits>

namespace rulec::syntax {

using enum TokenKind;
using ast::BinaryOperator;
using ast::Expr;

namespace {

bool isDottedName(const antlr4::ParserRuleContext& context) {
  const Token* token = &unwrap(context.start);
  const Token* last = &unwrap(context.stop);
  while (token < last && token->is(Name) && token[1].is(Dot))
    token += 2;
  return token == last && token->is(Name);
}

/// `a.b.c` was built as members before the `(` showed it to be the name of an op.
std::optional<std::string> asDottedName(const Expr& expr) {
  if (const auto* name = expr.as<ast::NameExpr>())
    return name->name;
  if (const auto* dtype = expr.as<ast::DTypeLiteral>())
    return spelling(dtype->value).str();
  const auto* member = expr.as<ast::MemberExpr>();
  const std::optional<std::string> base = member ? asDottedName(*member->base) : std::nullopt;
  if (!base)
    return std::nullopt;
  return *base + '.' + member->member.text;
}

bool collectCallees(const Expr& expr, std::vector<ast::Identifier>& callees) {
  if (const auto* choice = expr.as<ast::BinaryExpr>(); choice && choice->op == BinaryOperator::BitOr)
    return collectCallees(*choice->left, callees) && collectCallees(*choice->right, callees);
  std::optional<std::string> name = asDottedName(expr);
  if (name)
    callees.push_back({std::move(*name), expr.span});
  return name.has_value();
}

/// Marks a call, or each of several alternatives.
bool markShared(Expr& expr) {
  if (auto* choice = std::get_if<ast::BinaryExpr>(&expr.node); choice && choice->op == BinaryOperator::BitOr)
    return markShared(*choice->left) && markShared(*choice->right);
  if (auto* block = std::get_if<ast::BlockExpr>(&expr.node))
    return markShared(*block->value);
  auto* call = std::get_if<ast::CallExpr>(&expr.node);
  if (call)
    call->isShared = true;
  return call || expr.is<ast::ErrorExpr>();
}

} // namespace

/// All of an operand but its prefixes.
Expr ExpressionBuilder::operand(const Parser::OperandContext& context) {
  const Token& first = (&unwrap(context.start))[context.prefixes.size() + (context.shared ? 1 : 0)];
  const bool encloses = context.brackets || context.call || context.type || !context.holes.empty();
  const Nesting nesting(*this, context.suffixes.size() + (encloses ? 1 : 0), first.span());
  if (nesting.isRefused())
    return {spanOf(context), {}};

  Expr result = primary(context);
  for (const Parser::SuffixContext* suffix : context.suffixes) {
    result = applySuffix(std::move(result), *suffix);
    result.span = spanBetween(first, suffix->stop);
  }
  if (context.shared) {
    result.span.begin = unwrap(context.shared).begin;
    if (!markShared(result))
      diagnostics_.error(unwrap(context.shared).span(),
                         "'shared' goes directly before an op, as in 'shared Op(x)'");
  }
  if (context.question || context.type)
    refuseReservedWord(result);
  if (const antlr4::Token* question = context.question ? context.question : context.lateQuestion)
    result = {spanBetween(first, question), ast::OptionalExpr{boxed(std::move(result))}};
  if (context.type)
    result = {spanBetween(first, context.stop),
              ast::TypedExpr{boxed(std::move(result)), valueType(*context.type)}};
  return result;
}

Expr ExpressionBuilder::primary(const Parser::OperandContext& context) {
  if (context.brackets)
    return group(*context.brackets);
  if (context.literal)
    return literal(unwrap(context.literal), nullptr);
  if (!context.holes.empty())
    return text(context);
  if (!context.call)
    return nameOrDType(unwrap(context.name));
  ast::CallExpr result = call(opChoice(*context.callees), *context.call);
  result.opBinding = newName(context.name);
  return {spanBetween(unwrap(context.name), context.call->stop), std::move(result)};
}

Expr ExpressionBuilder::text(const Parser::OperandContext& context) {
  ast::TextExpr result;
  for (const antlr4::Token* piece : context.pieces)
    result.pieces.push_back(textValue(unwrap(piece), diagnostics_));
  for (const Parser::ExpressionContext* hole : context.holes)
    result.holes.push_back(expression(*hole));
  return {spanBetween(unwrap(context.pieces.front()), context.pieces.back()), std::move(result)};
}

Expr ExpressionBuilder::nameOrDType(const Token& token) {
  if (const std::optional<DType> dtype = parseDType(token.text()))
    return {token.span(), ast::DTypeLiteral{*dtype}};
  return {token.span(), ast::NameExpr{textValue(token, diagnostics_)}};
}

Expr ExpressionBuilder::literal(const Token& token, const Token* minus) {
  const Span span = (minus ? minus->span() : token.span()).through(token.span());
  const auto signedFloat = [&](double value) -> Expr {
    return {span, ast::FloatLiteral{minus ? -value : value}};
  };
  switch (token.kind) {
  case Int:
    return {span, ast::IntLiteral{intValue(token, minus != nullptr, diagnostics_)}};
  case Float:
    return signedFloat(floatValue(token, diagnostics_));
  case Inf:
    return signedFloat(std::numeric_limits<double>::infinity());
  case Nan:
    return signedFloat(std::numeric_limits<double>::quiet_NaN());
  case String:
    return {span, ast::StringLiteral{textValue(token, diagnostics_)}};
  case None:
    return {span, ast::NoneLiteral{}};
  default:
    return {span, ast::BoolLiteral{token.is(True)}};
  }
}

Expr ExpressionBuilder::group(const Parser::GroupContext& context) {
  const Span span = spanOf(context);
  const Parser::ExpressionListContext* contents = context.contents;
  if (!contents)
    return {span, ast::ListExpr{}};
  const bool isSingle = contents->stop == contents->first->stop;
  if (!context.clauses.empty()) {
    if (!isSingle)
      diagnostics_.error(spanOf(*contents),
                         "only one expression can come before 'for'; put these in parentheses");
    return {span, comprehension(*contents->first, context.clauses)};
  }
  if (isSingle && unwrap(context.start).is(LeftParen))
    return expression(*contents->first);
  return {span, ast::ListExpr{elements(*contents)}};
}

ast::ComprehensionExpr ExpressionBuilder::comprehension(const Parser::ExpressionContext& element,
                                                        llvm::ArrayRef<Parser::ForClauseContext*> clauses) {
  ast::ComprehensionExpr result;
  const Nesting nesting(*this, clauses.size(), unwrap(element.start).span());
  result.element = boxed(expression(element));
  for (const Parser::ForClauseContext* clause : clauses.take_front(maxNesting_)) {
    addClause(result.clauses, *clause->targets, chain(*clause->iterable));
    for (const Parser::ChainContext* condition : clause->conditions)
      result.clauses.back().conditions.push_back(chain(*condition));
  }
  return result;
}

/// Targets in the tree are flat, so `for i, (a, b) in xs` becomes `for i, t in xs for a, b in [t]`, where the
/// name of `t` is the text `(a, b)`.
void ExpressionBuilder::addClause(std::vector<ast::ComprehensionExpr::Clause>& clauses,
                                  const Parser::ForTargetListContext& targets, Expr iterable) {
  if (targets.targets.size() == 1 && targets.targets.front()->nested)
    return addClause(clauses, *targets.targets.front()->nested, std::move(iterable));

  const size_t index = clauses.size();
  clauses.push_back({{}, boxed(std::move(iterable)), {}});
  for (const Parser::ForTargetContext* target : targets.targets) {
    const Span span = spanOf(*target);
    clauses[index].targets.push_back(target->name ? newName(target->name)
                                                  : ast::Identifier{span.text().str(), span});
    if (target->name)
      continue;
    ast::ListExpr once;
    once.elements.push_back({span, ast::NameExpr{span.text().str()}});
    addClause(clauses, *target->nested, {span, std::move(once)});
  }
}

/// The caller sets the span.
Expr ExpressionBuilder::applySuffix(Expr base, const Parser::SuffixContext& suffix) {
  if (suffix.member)
    return {{}, ast::MemberExpr{boxed(std::move(base)), identifier(suffix.member)}};
  if (suffix.call) {
    std::vector<ast::Identifier> callees;
    if (collectCallees(base, callees))
      return {{}, call(std::move(callees), *suffix.call)};
    if (base.is<ast::MemberExpr>())
      diagnostics_.error(base.as<ast::MemberExpr>()->member.span,
                         "there are no methods; call a function, as in 'len(xs)'");
    else if (!base.is<ast::ErrorExpr>())
      diagnostics_.error(unwrap(suffix.start).span(),
                         "only the name of an op or a function can come before this '('; bind a computed op "
                         "first, as in 'let f = fs[i]'");
    return {};
  }
  return subscripted(std::move(base), suffix.subscripts);
}

Expr ExpressionBuilder::subscripted(Expr base, llvm::ArrayRef<Parser::SubscriptContext*> subscripts) {
  if (llvm::none_of(subscripts, [](const Parser::SubscriptContext* each) { return each->bounds; })) {
    std::vector<Expr> indices;
    for (const Parser::SubscriptContext* each : subscripts)
      indices.push_back(expression(*each->index));
    const Span span = spanOf(*subscripts.front()).through(spanOf(*subscripts.back()));
    Expr index =
        indices.size() == 1 ? std::move(indices.front()) : Expr{span, ast::ListExpr{std::move(indices)}};
    return {{}, ast::IndexExpr{boxed(std::move(base)), boxed(std::move(index))}};
  }
  ast::SliceExpr slice{boxed(std::move(base)), {}};
  for (const Parser::SubscriptContext* each : subscripts) {
    const Parser::SliceContext* bounds = each->bounds;
    slice.subscripts.push_back({bounds != nullptr, optionalExpression(each->index),
                                optionalExpression(bounds ? bounds->upper : nullptr),
                                optionalExpression(bounds ? bounds->step : nullptr)});
  }
  return {{}, std::move(slice)};
}

std::vector<ast::Argument> ExpressionBuilder::settings(const Parser::ArgumentListContext& context) {
  std::vector<ast::Argument> result;
  for (const Parser::ArgumentContext* each : context.arguments) {
    ast::Argument setting = argument(*each);
    const auto hasSameName = [&](const ast::Argument& other) {
      return other.name->text == setting.name->text;
    };
    if (!each->assign)
      diagnostics_.error(spanOf(*each), "expected 'NAME = ...' after 'with'");
    else if (setting.name && llvm::any_of(result, hasSameName))
      diagnostics_.error(setting.name->span, "'{}' is given twice", setting.name->text);
    else if (setting.name)
      result.push_back(std::move(setting));
  }
  return result;
}

ast::CallExpr ExpressionBuilder::call(std::vector<ast::Identifier> callees,
                                      const Parser::ArgumentListContext& context) {
  ast::CallExpr result;
  result.callees = std::move(callees);
  result.arguments.reserve(context.arguments.size());
  for (const Parser::ArgumentContext* each : context.arguments)
    result.arguments.push_back(argument(*each));
  return result;
}

ast::Argument ExpressionBuilder::argument(const Parser::ArgumentContext& context) {
  if (!context.assign) {
    if (context.clauses.empty())
      return {std::nullopt, boxed(expression(*context.first))};
    return {std::nullopt, boxed({spanOf(context), comprehension(*context.first, context.clauses)})};
  }
  if (!isDottedName(*context.first) || !context.clauses.empty()) {
    reportAssignment(unwrap(context.assign).span(), diagnostics_);
    return {std::nullopt, boxed({spanOf(context), {}})};
  }
  if (context.graph)
    return {dottedName(*context.first),
            boxed({spanOf(*context.graph), ast::GraphExpr{block(*context.graph)}})};
  return {dottedName(*context.first), boxed(expression(*context.value))};
}

ast::ValueType ExpressionBuilder::valueType(const Parser::ValueTypeContext& context) {
  ast::ValueType type;
  type.span = spanOf(context);
  type.isConst = unwrap(context.start).is(Const);
  if (const Parser::TensorTypeContext* tensor = context.tensor) {
    type.dtype = boxed(nameOrDType(unwrap(tensor->dtype)));
    if (tensor->open)
      type.dims = tensor->dims ? elements(*tensor->dims) : std::vector<Expr>();
  }
  return type;
}

std::vector<Expr> ExpressionBuilder::elements(const Parser::ExpressionListContext& context) {
  std::vector<Expr> result;
  result.reserve(1 + context.rest.size());
  result.push_back(expression(*context.first));
  for (const Parser::ExpressionContext* element : context.rest)
    result.push_back(expression(*element));
  return result;
}

Expr ExpressionBuilder::oneOrList(const Parser::ExpressionListContext& context) {
  if (context.rest.empty())
    return expression(*context.first);
  return {spanOf(context), ast::ListExpr{elements(context)}};
}

std::vector<Expr> ExpressionBuilder::unpacked(const Parser::ExpressionListContext& context) {
  std::vector<Expr> result = elements(context);
  auto* list = result.size() == 1 ? std::get_if<ast::ListExpr>(&result.front().node) : nullptr;
  if (list && list->elements.size() > 1)
    return std::move(list->elements);
  return result;
}

ast::ExprPtr ExpressionBuilder::optionalExpression(const Parser::ExpressionContext* context) {
  return context ? boxed(expression(*context)) : nullptr;
}

void ExpressionBuilder::refuseReservedWord(const Expr& target) {
  if (const auto* star = target.as<ast::StarExpr>())
    return refuseReservedWord(*star->operand);
  if (target.is<ast::DTypeLiteral>() || isReservedWord(keywordKind(target.span.text())))
    reportReservedWord(target.span, diagnostics_);
}

ast::Identifier ExpressionBuilder::identifier(const antlr4::Token* name) {
  return {textValue(unwrap(name), diagnostics_), unwrap(name).span()};
}

ast::Identifier ExpressionBuilder::newName(const antlr4::Token* name) {
  if (parseDType(unwrap(name).text()))
    reportReservedWord(unwrap(name).span(), diagnostics_);
  return identifier(name);
}

ast::Identifier ExpressionBuilder::dottedName(const antlr4::ParserRuleContext& context) {
  ast::Identifier name{{}, spanOf(context)};
  for (const Token& token : llvm::ArrayRef(&unwrap(context.start), &unwrap(context.stop) + 1))
    name.text += textValue(token, diagnostics_);
  return name;
}

std::vector<ast::Identifier> ExpressionBuilder::opChoice(const Parser::OpChoiceContext& context) {
  std::vector<ast::Identifier> names;
  names.reserve(context.names.size());
  for (const Parser::DottedNameContext* name : context.names)
    names.push_back(dottedName(*name));
  return names;
}

ast::Statement ExpressionBuilder::statement(const Parser::StatementContext& context) {
  using Kind = ast::Statement::Kind;
  ast::Statement result;
  result.span = spanOf(context);
  const Token& first = unwrap(context.start);
  if (first.is(Input, Const)) {
    result.kind = first.is(Input) ? Kind::Input : Kind::Const;
    result.targets.push_back(operand(*context.target));
    if (Expr& target = result.targets.front(); context.star)
      target = {unwrap(context.star).span().through(target.span),
                ast::StarExpr{false, boxed(std::move(target))}};
    if (!context.target->prefixes.empty())
      diagnostics_.error(unwrap(context.target->start).span(), "expected a name after '{}'", first.text());
    result.value = optionalExpression(context.value);
  } else if (first.is(For)) {
    result.kind = Kind::Loop;
    result.loop = std::make_unique<ast::LoopStatement>();
    addClause(result.loop->clauses, *context.loopTargets, chain(*context.iterable));
    result.loop->body = block(*context.body);
  } else if (first.is(Output)) {
    result.kind = Kind::Output;
    if (context.left)
      result.targets = elements(*context.left);
  } else if (first.is(Opset)) {
    result.kind = Kind::Opset;
    if (context.domain)
      result.domain = dottedName(*context.domain);
    result.value = boxed(literal(unwrap(context.version), nullptr));
  } else if (context.assign) {
    result.targets = unpacked(*context.left);
    result.value = boxed(oneOrList(*context.right));
    if (context.common) {
      ast::ReadersExpr readers{std::move(result.value), {}};
      for (const antlr4::Token* name : context.common->names)
        readers.names.push_back(newName(name));
      result.value = boxed({spanOf(*context.right).through(spanOf(*context.common)), std::move(readers)});
    }
  } else {
    result.kind = Kind::Bare;
    result.value = boxed(oneOrList(*context.left));
  }
  for (const Expr& target : result.targets)
    refuseReservedWord(target);
  return result;
}

std::vector<ast::Statement> ExpressionBuilder::block(const Parser::BlockContext& context) {
  std::vector<ast::Statement> statements;
  statements.reserve(context.statements.size());
  for (const Parser::StatementContext* each : context.statements)
    statements.push_back(statement(*each));
  return statements;
}

} // namespace rulec::syntax
