#include "compiler/check/declarations.h"

#include "compiler/check/expressions.h"
#include "compiler/check/host_functions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::check {
namespace {

/// Each call gets a copy of it, also a call in another default.
Expr checkDefault(Scope& scope, const ast::Expr& syntax, const Type& type) {
  Expr value = ExpressionChecker(scope).check(syntax, type, "the default");
  size_t parts = 0;
  value.walk([&](const Expr& /*part*/) { ++parts; });
  if (parts > maxParts)
    scope.checker.diagnostics.error(
        syntax.span, "this default, with those that it uses, has more than {} parts", maxParts);
  return value;
}

} // namespace

Type resolveType(const ast::TypeExpr& syntax, Checker& checker, const ast::File& file) {
  if (syntax.kind == ast::TypeExpr::Kind::List)
    return Type::list(resolveType(*syntax.element, checker, file));
  if (syntax.kind == ast::TypeExpr::Kind::Optional)
    return Type::optional(resolveType(*syntax.element, checker, file));
  if (const std::optional<Type> type = Type::named(syntax.name))
    return *type;
  if (const Enumeration* enumeration = checker.findEnumeration(file, syntax.name))
    return Type::of(*enumeration);
  std::vector<llvm::StringRef> known = Type::names();
  for (const Enumeration* enumeration : checker.enumerationsIn(file))
    known.push_back(enumeration->name);
  checker.diagnostics.error(syntax.span, "unknown type '{}'{}", syntax.name, didYouMean(syntax.name, known));
  return Type::Error;
}

std::optional<Word> literalWord(const Expr& expr, Arena& arena) {
  if (expr.kind == Expr::Sequence && expr.type.is(Type::List))
    return literalWord(expr.operands.back(), arena);
  if (expr.kind == Expr::Constant && expr.type.is(Type::List))
    return toWord(List<Word>());
  if (expr.kind == Expr::Constant)
    return expr.type.isText() ? toWord(Text::copy(arena, expr.text)) : expr.word;
  if (expr.kind != Expr::Collect || expr.operands[0].kind != Expr::Sequence)
    return std::nullopt;
  std::vector<Word> elements;
  for (const Expr& part : expr.operands[0].operands) {
    const std::optional<Word> element =
        part.kind == Expr::Yield ? literalWord(part.operands[0], arena) : std::nullopt;
    if (!element)
      return std::nullopt;
    elements.push_back(*element);
  }
  return toWord(List<Word>::copy(arena, elements));
}

const Enumeration& checkEnumeration(const ast::EnumDeclaration& syntax, Diagnostics& diagnostics) {
  if (Type::named(syntax.name.text))
    diagnostics.error(syntax.name.span, "there is already a type '{}'", syntax.name.text);
  llvm::SetVector<llvm::StringRef> members;
  for (const ast::Identifier& member : syntax.members)
    if (!members.insert(member.text))
      diagnostics.error(member.span, "there is already a member '{}'", member.text);
  return declareEnumeration(syntax.name.text, members.getArrayRef());
}

void checkParameterNames(llvm::ArrayRef<ast::Parameter> parameters, Diagnostics& diagnostics) {
  for (const auto& [index, parameter] : llvm::enumerate(parameters))
    for (const ast::Parameter& earlier : parameters.take_front(index))
      if (earlier.name.text == parameter.name.text && parameter.name.text != "_")
        diagnostics.error(parameter.name.span, "there is already a parameter '{}'", parameter.name.text);
}

Questions questionsOf(const Expr& expr) {
  Questions questions = Questions::None;
  expr.walk([&](const Expr& part) {
    const auto callsAny = [&](auto... instructions) { return (part.calls(instructions) || ...); };
    if (callsAny(Instruction::Uses, Instruction::IsOutput, Instruction::ReplaceInput, Instruction::Evaluate,
                 Instruction::HasEffects))
      questions |= Questions::Producers;
    // The host may look at the op that gives a value.
    if (part.calls(Instruction::HostArgument) && part.operands[0].type.mentions(Type::Value))
      questions |= Questions::Producers;
    if (callsAny(Instruction::ReachesJump, Instruction::ZeroSignCounts, Instruction::MayChangeRounding,
                 Instruction::Evaluate))
      questions |= Questions::Jumps;
    if (part.function)
      questions |= part.function->questions;
  });
  return questions;
}

void summarize(Function& function, Checker& checker, Span name) {
  function.body.walk([&](const Expr& part) {
    if (part.function)
      function.depth = std::max(function.depth, part.function->depth + 1);
  });
  if (function.depth > maxHelperNesting)
    checker.reportDeepHelpers(name);
  function.questions = questionsOf(function.body);
  addHostFunctions(function.body, function.hostFunctions);
}

const Function* checkFunction(Checker& checker, const ast::File& file, const ast::Function& syntax) {
  const size_t errorsBefore = checker.diagnostics.errorCount();
  checkParameterNames(syntax.parameters, checker.diagnostics);

  Function function;
  function.name = syntax.name.text;
  function.span = syntax.span;
  Scope scope(checker, file);
  for (const ast::Parameter& parameter : syntax.parameters) {
    if (parameter.isVariadic || parameter.takesRest)
      checker.diagnostics.error(parameter.name.span, "a function has no starred parameter; pass a list");
    else if (parameter.name.span.text().contains('.') && !parameter.name.span.text().starts_with('`'))
      checker.diagnostics.error(parameter.name.span, "only an attribute of an op can have a dot in its name");
    else if (!parameter.type)
      checker.diagnostics.error(parameter.name.span, "parameter '{0}' needs a type, as in '{0}: int'",
                                parameter.name.text);
    Type type = parameter.type ? resolveType(*parameter.type, checker, file) : Type::Error;
    type = parameter.isOptional ? Type::optional(type) : type;

    Scope noParameters(checker, file);
    std::optional<Expr>& fallback = function.defaults.emplace_back();
    if (parameter.defaultValue)
      fallback = checkDefault(noParameters, *parameter.defaultValue, type);
    function.parameters.push_back(scope.declare(parameter.name.text, type, parameter.name.span));
  }

  ExpressionChecker expressions(scope);
  const Type result = syntax.result ? resolveType(*syntax.result, checker, file) : Type::Error;
  function.body = isHostFunction(syntax, scope) ? hostBody(checker, syntax, function, result)
                  : syntax.result               ? expressions.check(*syntax.body, result, "the result")
                                                : expressions.infer(*syntax.body);
  checker.limitSize(function.body.type, syntax.name.span);
  summarize(function, checker, syntax.name.span);
  if (checker.diagnostics.errorCount() > errorsBefore || function.body.isError())
    return nullptr;
  scope.leave({});
  return &checker.program.functions.emplace_back(std::move(function));
}

} // namespace rulec::check
