#include "compiler/check/node_function.h"

#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

bool callsOneOf(const Expr& part, llvm::ArrayRef<Instruction> instructions) {
  return llvm::any_of(instructions, [&](Instruction instruction) { return part.calls(instruction); });
}

/// Inference runs again only when an operand changes, and also while no rule is being tried.
bool looksBeyondNode(const Expr& part) {
  using enum Instruction;
  return callsOneOf(part, {AddedBytes,    DuplicateOf,    Evaluate,       Expand,    HasEffects,
                           HolderOf,      Inline,         InliningGrowth, InputWith, IsOutput,
                           MayHaveOffset, NodeName,       OperandWith,    Option,    OriginalBytes,
                           ReachesJump,   SameElementsAs, Uses,           ValueName, ZeroSignCounts});
}

/// A result type is computed in the model itself, which it must leave alone.
bool buildsOrDescribes(const Expr& part) {
  using enum Instruction;
  return callsOneOf(part, {SetDType, SetProperty, SetShape, SetType, StartNode, TakeProperties});
}

/// A body sees imitations of values, in a model of its own.
bool needsOwnModel(const Expr& part) {
  using enum Instruction;
  return callsOneOf(part, {CallHost, HasDefault, IsInput});
}

} // namespace

void NodeFunction::declare(llvm::StringRef name, Span span, Expr value) {
  const LocalId local = scope.declare(name, value.type, span);
  // So that `with` on it counts as an edit.
  checker_.program.locals[local].origin.isMatched = checker_.isForBodies;
  steps_.push_back({Purpose::Binding, local, std::move(value)});
}

void NodeFunction::bind(llvm::ArrayRef<ast::Parameter> parameters) {
  for (const ast::Parameter& written : parameters) {
    const ast::Identifier& name = written.name;
    const Parameter* known = schema_.find(Name(name.text));
    const Parameter* attribute = known && known->storage != Storage::Operand ? known : nullptr;
    if (takesAllAttributes_)
      checker_.diagnostics.error(name.span, "no parameter can follow '**'");
    takesAllAttributes_ |= written.takesRest;
    declare(name.text, name.span,
            written.takesRest ? call(Instruction::OtherAttributes, {node(), namesBound()})
            : attribute || (!schema_.isDeclared && written.type && written.defaultValue)
                ? readAttribute(written, attribute)
                : readOperand(written));
  }
}

void NodeFunction::bindOwnNames() {
  if (!scope.find("op_name"))
    declare("op_name", span_, stringConstant(schema_.name.str().str(), span_));
  const Expr zero = intConstant(0, span_);
  if (!scope.find("result"))
    declare("result", span_, call(Instruction::ResultAt, {node(), zero}));
  if (!scope.find("results"))
    declare("results", span_, call(Instruction::ResultsBetween, {node(), zero, build_.read(count_, span_)}));
}

Expr NodeFunction::namesBound() const {
  std::vector<Expr> names;
  for (const Name name : attributes_)
    names.push_back(nameConstant(name, span_));
  return listOf(Type::Op, std::move(names), span_);
}

void NodeFunction::requireNothingElse() {
  const auto require = [&](Instruction test, std::vector<Expr> arguments) {
    steps_.push_back({Purpose::Guard, std::nullopt, call(test, std::move(arguments))});
  };
  if (!takesAllOperands_)
    require(Instruction::OtherOperandsAreDefault,
            {node(), intConstant(operandCount_, span_), listOf(Type::Op, {}, span_)});
  if (!takesAllAttributes_)
    require(Instruction::OtherAttributesAreDefault, {node(), namesBound()});
}

Expr NodeFunction::readOperand(const ast::Parameter& written) {
  const ast::Identifier& name = written.name;
  const Parameter* operand = takesAllOperands_ ? nullptr : schema_.operandAt(operandCount_);
  if (!operand || (!schema_.isDeclared && (written.type || written.defaultValue))) {
    std::vector<llvm::StringRef> known;
    for (const Parameter& parameter : llvm::drop_begin(schema_.parameters, schema_.operandCount))
      known.push_back(parameter.name.str());
    checker_.diagnostics.error(name.span, "'{}' has no attribute '{}', and {}{}", schema_.name, name.text,
                               operand ? "an operand has neither a type nor a default" : "no further operand",
                               didYouMean(name.text, known));
    return errorExpr(name.span);
  }

  const Expr position = intConstant(operandCount_++, span_);
  const Expr zero = intConstant(0, span_);
  if (!written.isVariadic) {
    const bool isOptional = schema_.isDeclared ? operand->presence == Presence::Optional : written.isOptional;
    return call(isOptional ? Instruction::OptionalOperandAt : Instruction::OperandAt,
                {node(), position, zero});
  }
  takesAllOperands_ = true;
  const Expr end =
      call(Instruction::LastStarEnd, {position, call(Instruction::OperandCount, {node()}), zero});
  return call(Instruction::OperandsBetween, {node(), position, end, zero, listOf(Type::Op, {}, span_)});
}

/// The schema of a declared op comes from these same parameters, and has all that they say.
Expr NodeFunction::readAttribute(const ast::Parameter& written, const Parameter* attribute) {
  const bool isOwn = schema_.isDeclared;
  const Type stated = written.type && !isOwn ? resolveType(*written.type, checker_, scope.file) : Type();
  const Type type = !written.type || isOwn      ? Type::of(*attribute)
                    : stated.is(Type::Optional) ? stated.element()
                                                : stated;
  const std::optional<ArgumentKind> kind = type.argumentKind();
  if (!kind && !type.mentions(Type::Error))
    checker_.diagnostics.error(written.name.span, "an attribute cannot be read as {}", type);
  if (!kind)
    return errorExpr(written.name.span);

  std::optional<Expr> fallback;
  if (written.defaultValue && !isOwn && !written.defaultValue->is<ast::NoneLiteral>())
    fallback = ExpressionChecker(scope).check(*written.defaultValue, type, "the default");
  if (!attribute)
    return fallback ? std::move(*fallback) : build_.convert(noneConstant(span_), Type::optional(type));

  attributes_.push_back(attribute->name);
  const Expr key = nameConstant(attribute->name, span_);
  Expr value = call(Instruction::Argument, {node(), key, constant(Type::ArgumentKind, *kind, span_)}, type);
  if (fallback && !attribute->hasDefault())
    return ifThenElse(call(Instruction::IsGiven, {node(), key}), std::move(value), std::move(*fallback));
  const bool isWantedOptional =
      !isOwn && !fallback && (written.isOptional || written.defaultValue || stated.is(Type::Optional));
  const bool mayBeAbsent = attribute->presence != Presence::Required && !attribute->hasDefault();
  if (isWantedOptional && attribute->hasDefault())
    return build_.convert(std::move(value), Type::optional(type));
  // A type without `?` says that the attribute has to be there.
  return isWantedOptional || (mayBeAbsent && (isOwn || !written.type))
             ? build_.ifGiven(node(), key, std::move(value), span_)
             : value;
}

Expr NodeFunction::asType(Expr value) {
  return value.type.is(Type::DType) ? call(Instruction::UnrankedType, exprs(std::move(value))) : value;
}

Expr NodeFunction::asTypes(Expr value, bool isStarred) {
  const bool isList = isStarred && value.type.is(Type::List);
  const Type element = isList ? value.type.element() : value.type;
  if (!element.is(Type::ValueType) && !element.is(Type::DType)) {
    if (!value.isError() && !build_.rejectOptional(value))
      checker_.diagnostics.error(value.span, "a result needs a type{} or '_', not {}",
                                 isStarred ? ", a dtype, a list of either" : ", a dtype", value.type);
    return errorExpr(span_);
  }
  if (!isList) {
    Expr one = listOf(Type::ValueType, exprs(asType(std::move(value))), span_);
    return isStarred ? call(Instruction::Multiply, exprs(std::move(one), build_.read(count_, span_))) : one;
  }
  Expr types = build_.collected(std::move(value));
  ExprBuilder::mapYields(types.operands[0], [&](Expr each) { return asType(std::move(each)); });
  types.type = Type::list(Type::ValueType);
  return types;
}

Function NodeFunction::finish(Expr value, llvm::StringRef what) {
  const Expr* culprit = findReachable(value, [&](const Expr& part) {
    return looksBeyondNode(part) || (checker_.isForBodies ? needsOwnModel(part) : buildsOrDescribes(part));
  });
  if (culprit)
    checker_.diagnostics.error(culprit->span, "{} of '{}' can depend only on its own arguments", what,
                               schema_.name);
  std::erase_if(steps_,
                [&](const Step& step) { return step.local && !checker_.program.locals[*step.local].isUsed; });

  Function function;
  function.name = schema_.name.str();
  function.span = span_;
  function.parameters = {node_, count_};
  function.defaults.resize(function.parameters.size());
  function.body = blockOf(std::move(steps_), std::move(value), span_);
  summarize(function, checker_, span_);
  return function;
}

} // namespace rulec::check
