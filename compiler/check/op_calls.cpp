// Calls that build an op. Each becomes a run of calls on a `NodeBuilder`.
#include "compiler/check/expressions.h"

#include "compiler/check/descriptions.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// Whether a constant can stand for an argument of that kind.
bool takesTensor(ArgumentKind kind) { return conversionCost(Type::of(kind), Type::Tensor).has_value(); }

/// What to pass `given` as, for a parameter of type `wanted`. The builder makes the last, exact conversion.
Type passedAs(const Type& given, const Type& wanted) {
  const bool isFlag =
      (given.is(Type::Bool) && wanted.is(Type::Int)) || (given.is(Type::Int) && wanted.is(Type::Bool));
  const bool keepsPrecision = given.is(Type::Int) && wanted.is(Type::Float);
  return isFlag || keepsPrecision ? given : wanted;
}

/// For an op that is not known until the rule runs.
Type naturalArgumentType(const Type& given) {
  if (given.is(Type::List))
    return Type::list(naturalArgumentType(given.element()));
  return given.is(Type::Dim) || given.is(Type::Never) ? Type::Int
         : given.is(Type::Item)                       ? Type::Float
                                                      : given;
}

} // namespace

bool ExpressionChecker::isPlainOp(const ast::Expr& syntax) {
  const auto* call = undescribed(syntax).as<ast::CallExpr>();
  return call && !call->isShared && !call->opBinding && call->callees.size() == 1 && buildsOp(*call);
}

Expr ExpressionChecker::assigned(const ast::Expr& syntax, bool takesList,
                                 llvm::function_ref<ResultShape()> results) {
  const ast::Expr& source = undescribed(syntax);
  if (isPlainOp(source))
    return describe(syntax, buildOp(*source.as<ast::CallExpr>(), source.span, results()));
  const auto* conditional = source.as<ast::ConditionalExpr>();
  if (!conditional || !takesList)
    return describe(syntax, infer(source));
  Expr chosen =
      choose(*conditional, {}, [&](const ast::Expr& branch) { return assigned(branch, takesList, results); });
  chosen.span = source.span;
  chosen.isWritten = true;
  return describe(syntax, std::move(chosen));
}

Expr ExpressionChecker::buildOp(const ast::CallExpr& call, Span span, ResultShape results) {
  const ast::Identifier& callee = call.callees.front();
  Expr op = infer({callee.span, ast::NameExpr{callee.text}});
  if (op.type.is(Type::List))
    diagnostics_.error(
        callee.span, "'{0}' is a set of ops; bind the one that matched with 'f@{0}(...)' and build 'f(...)'",
        callee.text);
  if (!op.type.is(Type::Op))
    return abandon(call, span);
  const OpChoice ops =
      op.kind == Expr::Local ? checker_.opBindings[op.local] : *checker_.resolveOps(scope_.file, callee);

  OpUse use;
  use.span = callee.span;
  use.resultCount = results.writtenCount;
  use.hasResultStar = results.hasStar;
  const LocalId local = build_.addLocal(Type::NodeBuilder, span);
  const Expr builder = build_.read(local, span);
  // Named arguments come last, so that they override forwarded attributes.
  std::vector<Expr> actions;
  std::vector<Expr> namedActions;
  // The types of a subgraph's inputs follow from all other arguments.
  std::vector<Expr> subgraphActions;
  const size_t errorsBefore = diagnostics_.errorCount();
  for (const ast::Argument& argument : call.arguments) {
    const auto* star = argument.value->as<ast::StarExpr>();
    if (argument.name) {
      if (llvm::any_of(use.named,
                       [&](const ast::Identifier* other) { return other->text == argument.name->text; }))
        diagnostics_.error(argument.name->span, "'{}' is given twice", argument.name->text);
      use.named.push_back(&*argument.name);
      (argument.value->is<ast::GraphExpr>() ? subgraphActions : namedActions)
          .push_back(setArgument(builder, ops, argument));
    } else if (star && star->isDouble) {
      use.hasAttributeStar = true;
      Expr attributes = check(*star->operand, Type::list(Type::Attribute), "what follows '**'");
      actions.push_back(build_.call(Instruction::ForwardAttributes, exprs(builder, std::move(attributes)),
                                    argument.value->span));
    } else if (star) {
      use.hasOperandStar = true;
      actions.push_back(build_.forEach(iterable(*star->operand),
                                       [&](Expr each) { return addOperand(builder, std::move(each)); }));
    } else {
      ++use.operandCount;
      actions.push_back(addOperand(builder, infer(*argument.value)));
    }
  }
  if (diagnostics_.errorCount() == errorsBefore)
    for (const OpSignature& signature : ops)
      signature.check(use, diagnostics_);

  llvm::move(namedActions, std::back_inserter(actions));
  llvm::move(subgraphActions, std::back_inserter(actions));
  if (results.replaced)
    actions.push_back(
        build_.call(Instruction::ExpectDType,
                    {builder, build_.call(Instruction::ExpectedDTypeOf, {*results.replaced}, span)}, span));
  actions.push_back(results.count ? build_.call(Instruction::FinishNodeWith, {builder, *results.count}, span)
                                  : build_.call(Instruction::FinishNode, {builder}, span));
  return let(local, build_.call(Instruction::StartNode, exprs(std::move(op)), callee.span),
             sequence(std::move(actions), span));
}

Expr ExpressionChecker::addOperand(const Expr& builder, Expr operand) {
  const Span span = operand.span;
  if (operand.type.is(Type::Optional)) {
    Expr skip = build_.call(Instruction::SkipOperand, {builder}, span);
    if (operand.type.element().is(Type::Never))
      return skip;
    return build_.share(std::move(operand), [&](const Expr& maybe) {
      return ifThenElse(build_.call(Instruction::IsNone, {maybe}, span), std::move(skip),
                        addOperand(builder, build_.call(Instruction::Unwrap, {maybe}, span)));
    });
  }
  operand = build_.readAttribute(std::move(operand), Type::Tensor);
  if (operand.type.is(Type::Value))
    return build_.call(Instruction::AddOperand, exprs(builder, std::move(operand)), span);
  if (conversionCost(operand.type, Type::Tensor))
    return build_.call(Instruction::AddTensorOperand, exprs(builder, std::move(operand)), span);
  diagnostics_.error(
      span, "an operand must be a value, a tensor, a number or a list of numbers, not {}{}", operand.type,
      operand.type.isListOf(Type::Value) ? "; write '*' before a list of operands" : hintAtDTypeAsName(span));
  return errorExpr(span);
}

Expr ExpressionChecker::setArgument(const Expr& builder, const OpChoice& ops, const ast::Argument& argument) {
  const Parameter* parameter = findParameter(ops, *argument.name, diagnostics_);
  const auto* graph = argument.value->as<ast::GraphExpr>();
  Expr value = graph ? buildSubgraph(*graph, argument.value->span, builder)
                     : infer(*argument.value, parameter ? Type::of(*parameter) : Type());
  if (value.isError() || (!parameter && !ops.empty()))
    return errorExpr(value.span);
  return setArgument(builder, *argument.name, parameter, std::move(value));
}

Expr ExpressionChecker::setArgument(const Expr& builder, const ast::Identifier& name,
                                    const Parameter* parameter, Expr value) {
  const Span span = value.span;
  if (value.type == Type::optional(Type::Never))
    return sequence({}, span);
  if (value.type.is(Type::Optional))
    return build_.share(std::move(value), [&](const Expr& maybe) {
      return ifThen(build_.negate(build_.call(Instruction::IsNone, {maybe}, span)),
                    setArgument(builder, name, parameter, build_.call(Instruction::Unwrap, {maybe}, span)));
    });

  if (value.type.is(Type::Attribute)) {
    Expr renamed = build_.call(Instruction::Renamed,
                               exprs(std::move(value), stringConstant(name.text, name.span)), span);
    return build_.call(Instruction::ForwardAttributes,
                       exprs(builder, listOf(Type::Attribute, exprs(std::move(renamed)), span)), span);
  }

  const Expr key = nameConstant(Name(name.text), name.span);
  const bool acceptsTensor = !parameter || takesTensor(parameter->kind);
  if (value.type.is(Type::Value) && acceptsTensor)
    return build_.call(Instruction::SetOperandArgument, exprs(builder, key, std::move(value)), span);

  const Type type = value.type.is(Type::Tensor) && acceptsTensor ? Type::Tensor
                    : parameter                                  ? passedAs(value.type, Type::of(*parameter))
                                                                 : naturalArgumentType(value.type);
  const std::optional<ArgumentKind> kind = type.argumentKind();
  if (!kind) {
    diagnostics_.error(span, "an argument of an op cannot be {}", value.type);
    return errorExpr(span);
  }
  Expr converted = build_.expect(std::move(value), type, fmt::format("'{}'", name.text));
  return build_.call(Instruction::SetArgument,
                     exprs(builder, key, constant(Type::ArgumentKind, *kind, span), std::move(converted)),
                     span);
}

} // namespace rulec::check
