// The parts of a pattern that are not structure: types, literals, lists and named arguments.
#include "compiler/check/expressions.h"
#include "compiler/check/options.h"
#include "compiler/check/patterns.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::check {
namespace {

constexpr double defaultTolerance = 1e-4;

bool isWildcard(const ast::Expr& syntax) {
  return syntax.is<ast::NameExpr>() && syntax.as<ast::NameExpr>()->name == "_";
}

const ast::CallExpr* asApprox(const ast::Expr& syntax) {
  const auto* call = syntax.as<ast::CallExpr>();
  return call && call->callees.front().text == "approx" ? call : nullptr;
}

bool isFloatPattern(const ast::Expr& syntax) { return syntax.is<ast::FloatLiteral>() || asApprox(syntax); }

/// A name in capitals counts too, so that a misspelled member is an error and does not match anything.
bool isMember(llvm::StringRef name, const Type& type) {
  const Enumeration* enumeration = type.enumeration();
  return enumeration &&
         (llvm::is_contained(enumeration->members, name) || (name.size() > 1 && llvm::isUpper(name[0])));
}

bool namesOption(llvm::StringRef name, Scope& scope) {
  return !scope.find(name) && llvm::is_contained(optionNames(scope), name);
}

/// For `_(x, axis = a)`: the parameter of that name in the first op that has one.
const Parameter* anyParameterNamed(const Dialect& dialect, Name name) {
  for (const llvm::StringRef op : dialect.opNames())
    if (const Parameter* parameter = OpSignature{{}, dialect.versionsOf(Name(op)).vec()}.find(name))
      return parameter;
  return nullptr;
}

} // namespace

void PatternChecker::require(Expr condition) {
  variant_.steps.push_back({purpose_, std::nullopt, std::move(condition)});
}

Expr PatternChecker::same(Expr a, Expr b, Span span) {
  if (a.type.is(Type::Optional) && b.type.is(Type::Optional))
    return ifThenElse(
        build_.call(Instruction::IsNone, {a}, span), build_.call(Instruction::IsNone, {b}, span),
        same(build_.call(Instruction::Unwrap, {a}, span), build_.call(Instruction::Unwrap, {b}, span), span));
  if (a.type.is(Type::Tensor) || b.type.is(Type::Tensor))
    return build_.call(Instruction::SameTensor, exprs(std::move(a), std::move(b)), span);
  return build_.condition(build_.equal(std::move(a), std::move(b), span));
}

void PatternChecker::bind(llvm::StringRef name, const Subject& subject, Span span, Names& names) {
  if (name == "_")
    return;
  if (const std::optional<LocalId> earlier = names.scope.find(name)) {
    checker_.program.locals[*earlier].isUsed = true;
    require(same(build_.read(*earlier, span), subject.value, span));
    return;
  }
  if (!cannotBind_.empty())
    diagnostics_.error(span, "'{}' cannot be bound {}; bind it earlier in the pattern, or write '_'", name,
                       cannotBind_);
  const LocalId local = declare(name, cannotBind_.empty() ? subject.value.type : Type::Error, span, names);
  roundings_[local] = subject.round;
  if (cannotBind_.empty())
    variant_.steps.push_back({purpose_, local, subject.value});
}

Expr PatternChecker::testsOf(llvm::StringRef reason, Span span, llvm::function_ref<void()> add) {
  const llvm::SaveAndRestore forbidBinding(cannotBind_, reason);
  const size_t first = variant_.steps.size();
  add();
  std::vector<Expr> tests;
  for (Step& step : llvm::drop_begin(variant_.steps, first))
    tests.push_back(std::move(step.value));
  variant_.steps.resize(first);
  return tests.empty() ? boolConstant(true, span) : combineEvenly(tests, both);
}

void PatternChecker::constrain(const ast::Expr& written, const Subject& subject, Names& names) {
  const ast::Expr& syntax = chooseAlternative(written);
  const auto* optional = syntax.as<ast::OptionalExpr>();
  if (const auto* name = syntax.as<ast::NameExpr>();
      name && !isMember(name->name, subject.value.type) && !namesOption(name->name, names.scope)) {
    bind(name->name, subject, syntax.span, names);
  } else if (const auto* typed = syntax.as<ast::TypedExpr>()) {
    constrain(*typed->operand, subject, names);
    constrainType(typed->type, subject, names);
  } else if (const auto* text = syntax.as<ast::TextExpr>()) {
    constrainText(*text, syntax.span, subject, names);
  } else if (const auto* block = syntax.as<ast::BlockExpr>()) {
    constrain(*block->value, subject, names);
    computeLines(*block, names);
  } else if (const auto* list = syntax.as<ast::ListExpr>()) {
    constrainList(list->elements, syntax.span, subject, names);
  } else if (const ast::CallExpr* approx = asApprox(syntax)) {
    constrainNear(*approx, syntax.span, subject, names);
  } else if (optional) {
    if (!subject.value.isError())
      diagnostics_.error(syntax.span, "only a whole operand, result or named argument can be optional");
    constrain(*optional->operand, subject, names);
  } else if (!subject.value.isError()) {
    constrainEqual(syntax, subject, names);
  }
}

/// What `x?: type` or `literal?` asks of an optional that is present. The caller binds the name.
void PatternChecker::constrainOptional(const ast::Expr& syntax, const Subject& subject, Names& names) {
  const auto* typed = syntax.as<ast::TypedExpr>();
  const ast::Expr& untyped = typed ? *typed->operand : syntax;
  const auto* optional = untyped.as<ast::OptionalExpr>();
  const ast::Expr& inner = optional ? *optional->operand : untyped;
  if (!typed && inner.is<ast::NameExpr>())
    return;
  if (inner.is<ast::CallExpr>() && !asApprox(inner)) {
    diagnostics_.error(syntax.span, "an op cannot be optional; write alternatives with '|'");
    return;
  }
  const Subject present{build_.call(Instruction::Unwrap, {subject.value}, syntax.span), subject.description,
                        subject.round};
  Expr fits = testsOf("under '?'", syntax.span, [&] {
    if (!coreName(inner))
      constrain(inner, present, names);
    else if (const auto* innerType = inner.as<ast::TypedExpr>())
      constrainType(innerType->type, present, names);
    if (typed)
      constrainType(typed->type, present, names);
  });
  require(either(build_.call(Instruction::IsNone, {subject.value}, syntax.span), std::move(fits)));
}

void PatternChecker::constrainType(const ast::ValueType& type, const Subject& subject, Names& names) {
  Expr value = subject.value;
  // A named argument that is no tensor is always constant, so a bare `const` is true of it.
  if (!holdsTensor(value.type) && !value.isError() && (type.dtype || type.dims)) {
    diagnostics_.error(type.span, "{} is {}, so it takes no type after ':'", subject.description, value.type);
    value = errorExpr(type.span);
  }
  if (type.isConst && value.type.is(Type::Value))
    require(build_.call(Instruction::IsConst, {value}, type.span));
  // A new name here would bind the dtype, and so match them all.
  const auto* name = type.dtype ? type.dtype->as<ast::NameExpr>() : nullptr;
  if (const std::optional<DType> meant = name ? dtypeMeantBy(name->name) : std::nullopt)
    diagnostics_.error(type.dtype->span, "unknown dtype '{}'; did you mean '{}'?", name->name,
                       spelling(*meant));
  else if (type.dtype)
    constrain(*type.dtype, {build_.call(Instruction::DType, {value}, type.dtype->span), "a dtype", nullptr},
              names);
  if (type.dims)
    constrainList(*type.dims, type.span,
                  {build_.call(Instruction::Shape, {value}, type.span), "a shape", nullptr}, names);
}

void PatternChecker::constrainEachType(const ast::ValueType& type, Expr values, Names& names) {
  const Span span = values.span;
  Expr tests = build_.forEach(std::move(values), [&](const Expr& each) {
    Expr fits =
        testsOf("under a star", span, [&] { constrainType(type, {each, "an operand", nullptr}, names); });
    return yield(either(build_.call(Instruction::IsGap, {each}, span), std::move(fits)));
  });
  require(build_.all(makeExpr(Expr::Collect, Type::list(Type::Bool), span, exprs(std::move(tests))), span));
}

void PatternChecker::constrainList(llvm::ArrayRef<ast::Expr> elements, Span span, Subject subject,
                                   Names& names) {
  // Of a tensor it is the indices that are unpacked, so that only elements that get a name must convert.
  std::optional<Expr> tensor;
  if (holdsTensor(subject.value.type)) {
    tensor = build_.convert(subject.value, Type::Tensor);
    require(build_.equal(build_.call(Instruction::Rank, {*tensor}, span), intConstant(1, span), span));
    Expr length = build_.call(Instruction::At,
                              {build_.call(Instruction::Shape, {*tensor}, span), intConstant(0, span)}, span);
    subject.value = build_.call(Instruction::Range, exprs(std::move(length)), span);
    subject.round = [this, tensor, span](Expr number) {
      return build_.call(Instruction::AsElementOf, exprs(*tensor, std::move(number)), span);
    };
  }
  if (!subject.value.type.is(Type::List) && !subject.value.isError()) {
    diagnostics_.error(span, "{} must be {}, not a list", subject.description, subject.value.type);
    subject.value = errorExpr(span);
  }

  std::optional<size_t> star;
  for (const auto& [index, element] : llvm::enumerate(elements))
    if (element.is<ast::StarExpr>() && std::exchange(star, index))
      diagnostics_.error(element.span, "a list in a pattern can have only one star");

  // Steps here cannot bind under `?`, so each part computes the list again, and the plan shares that.
  std::vector<Step> setUp;
  std::vector<Expr> parts =
      ExpressionChecker(names.scope).unpack(subject.value, elements.size(), star, purpose_, setUp);
  require(afterSteps(setUp, boolConstant(true, span)));
  setUp.resize(std::min<size_t>(setUp.size(), 1));
  const Instruction numbers =
      llvm::any_of(elements, isFloatPattern) ? Instruction::Floats : Instruction::Ints;
  for (auto [element, part] : llvm::zip(elements, parts)) {
    const auto* starred = element.as<ast::StarExpr>();
    const ast::Expr& pattern = chooseAlternative(starred ? *starred->operand : element);
    Expr value = afterSteps(setUp, std::move(part));
    if (tensor && starred) {
      value = build_.call(
          numbers, {build_.call(Instruction::Take, {*tensor, value, intConstant(0, span)}, span)}, span);
    } else if (tensor) {
      value = build_.call(Instruction::At, {*tensor, value}, span);
      if (coreName(pattern) || pattern.is<ast::ListExpr>())
        value =
            build_.call(Instruction::At, {build_.call(numbers, {value}, span), intConstant(0, span)}, span);
    }
    const std::string description = starred ? subject.description : "an element of " + subject.description;
    constrain(pattern, {std::move(value), description, subject.round}, names);
  }
}

void PatternChecker::constrainNear(const ast::CallExpr& approx, Span span, const Subject& subject,
                                   Names& names) {
  const llvm::ArrayRef<ast::Argument> arguments = approx.arguments;
  if (arguments.empty() || arguments.size() > 2 || arguments[0].name ||
      (arguments.back().name && arguments.back().name->text != "tolerance")) {
    diagnostics_.error(
        span, "'approx' takes a number and perhaps a tolerance, as in 'approx(0.7071, tolerance = 1e-4)'");
    return;
  }
  ExpressionChecker expressions(names.scope);
  Expr number = expressions.check(*arguments[0].value, Type::Float, "the argument of 'approx'");
  Expr tolerance = arguments.size() == 2
                       ? expressions.check(*arguments[1].value, Type::Float, "the tolerance")
                       : constant(Type::Float, defaultTolerance, span);
  if (holdsTensor(subject.value.type))
    require(build_.call(Instruction::IsFilledWithNearly,
                        exprs(subject.value, std::move(number), std::move(tolerance)), span));
  else if (conversionCost(subject.value.type, Type::Float))
    require(build_.call(Instruction::IsClose, exprs(subject.value, std::move(number), std::move(tolerance)),
                        span));
  else
    diagnostics_.error(span, "{} must be {}, not a number", subject.description, subject.value.type);
}

void PatternChecker::constrainEqual(const ast::Expr& syntax, const Subject& subject, Names& names) {
  const Span span = syntax.span;
  const Type& type = subject.value.type;
  if (syntax.is<ast::NoneLiteral>() || syntax.is<ast::StarExpr>()) {
    diagnostics_.error(span, "{}",
                       syntax.is<ast::StarExpr>()
                           ? "a star belongs among operands, results or the elements of a list"
                           : "to match an absence, bind a name with '?' and test it with 'is none'");
    return;
  }
  Expr wanted = ExpressionChecker(names.scope).infer(syntax, type);
  if (wanted.type.is(Type::Bool) && (holdsTensor(type) || type.is(Type::Int)))
    wanted = build_.call(Instruction::Int, exprs(std::move(wanted)), span);

  if (holdsTensor(type)) {
    if (conversionCost(wanted.type, Type::Float))
      require(build_.call(Instruction::IsFilledWith, exprs(subject.value, std::move(wanted)), span));
    else
      diagnostics_.error(span, "{} must be a name, an op, a number or a list of numbers, not {}{}",
                         subject.description, wanted.type, hintAtDTypeAsName(span));
  } else if (type.is(Type::Bool) && wanted.type.is(Type::Int)) {
    require(build_.equal(build_.call(Instruction::Int, {subject.value}, span), std::move(wanted), span));
  } else {
    wanted = build_.expect(std::move(wanted), type, subject.description);
    require(same(subject.value,
                 type.is(Type::Float) && subject.round ? subject.round(std::move(wanted)) : std::move(wanted),
                 span));
  }
}

void PatternChecker::matchArgument(const ast::Argument& argument, const OpChoice& ops, const Expr& node,
                                   Names& names) {
  const llvm::SaveAndRestore purpose(purpose_, Purpose::Argument);
  const ast::Identifier& name = *argument.name;
  const ast::Expr& pattern = chooseAlternative(*argument.value);
  const Span span = name.span.through(pattern.span);
  const Expr key = nameConstant(Name(name.text), name.span);
  const Parameter* parameter = ops.empty() ? anyParameterNamed(checker_.dialect, Name(name.text))
                                           : findParameter(ops, name, diagnostics_);
  if (!parameter && ops.empty())
    diagnostics_.error(name.span, "no op has an argument '{}'", name.text);
  if (!parameter)
    return constrain(pattern, {errorExpr(span), "", nullptr}, names);
  if (isWildcard(pattern))
    return require(build_.call(Instruction::IsGivenOrHasDefault, {node, key}, span));

  const bool isPlainOperand =
      parameter->storage == Storage::Operand && parameter->kind == ArgumentKind::Tensor;
  Subject subject;
  subject.value = isPlainOperand
                      ? build_.call(Instruction::ConstantArgument, {node, key}, span)
                      : build_.call(Instruction::Argument,
                                    {node, key, constant(Type::ArgumentKind, parameter->kind, span)}, span,
                                    Type::of(*parameter));
  subject.description = fmt::format("'{}'", name.text);
  subject.round = [this, node, key, span](Expr number) {
    return build_.call(Instruction::AsStored, exprs(node, key, std::move(number)), span);
  };
  if (!isOptionalPattern(pattern))
    return constrain(pattern, subject, names);

  subject.value = build_.ifGiven(node, key, std::move(subject.value), span);
  if (const ast::NameExpr* bound = coreName(pattern))
    bind(bound->name, subject, pattern.span, names);
  constrainOptional(pattern, subject, names);
}

} // namespace rulec::check
