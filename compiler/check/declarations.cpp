#include "compiler/check/declarations.h"

#include "compiler/check/expressions.h"
#include "compiler/check/host_functions.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

Type resolveType(const ast::TypeExpr& syntax, Checker& checker) {
  if (syntax.kind == ast::TypeExpr::Kind::List)
    return Type::list(resolveType(*syntax.element, checker));
  if (syntax.kind == ast::TypeExpr::Kind::Optional)
    return Type::optional(resolveType(*syntax.element, checker));
  if (const std::optional<Type> type = Type::named(syntax.name))
    return *type;
  if (const Enumeration* enumeration = checker.findEnumeration(syntax.name))
    return Type::of(*enumeration);
  checker.diagnostics.error(syntax.span, "unknown type '{}'{}", syntax.name,
                            didYouMean(syntax.name, Type::names()));
  return Type::Error;
}

/// The word for a literal or a list of literals.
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

/// Turns an `op` item into a schema. Parameters without a type, or of type `value`, are operands.
class OpDeclarationChecker {
public:
  OpDeclarationChecker(Checker& checker, const ast::File& file) : checker_(checker), scope_(checker, file) {}

  OpSchema run(const ast::OpDeclaration& syntax) {
    const llvm::StringRef name = syntax.name.text;
    schema_.name = Name(name);
    schema_.domain = Name(name.contains('.') ? name.rsplit('.').first : "");
    schema_.isDeclared = true;
    schema_.documentation = llvm::StringRef(syntax.documentation).copy(*checker_.program.arena);
    for (const ast::Parameter& parameter : syntax.parameters)
      addParameter(parameter);
    for (const ast::Identifier& trait : syntax.traits)
      addTrait(trait);
    for (const ast::Expr& result : syntax.results)
      addResult(result);
    if (schema_.results.empty())
      schema_.results.emplace_back();
    return std::move(schema_);
  }

private:
  void addParameter(const ast::Parameter& syntax) {
    Type type = syntax.type ? resolveType(*syntax.type, checker_) : Type::Value;
    const bool isOptional = syntax.isOptional || syntax.defaultValue || type.is(Type::Optional);
    if (type.is(Type::Optional))
      type = Type(type.element());

    Parameter parameter;
    parameter.name = Name(syntax.name.text);
    parameter.presence = syntax.isVariadic ? Presence::Variadic
                         : isOptional      ? Presence::Optional
                                           : Presence::Required;
    if (type.is(Type::Value))
      describeOperand(syntax, parameter);
    else
      describeAttribute(syntax, type, parameter);
    schema_.parameters.push_back(parameter);
  }

  void describeOperand(const ast::Parameter& syntax, Parameter& parameter) {
    if (schema_.operandCount < schema_.parameters.size())
      checker_.diagnostics.error(syntax.name.span, "operand '{}' must come before the attributes",
                                 syntax.name.text);
    else if (schema_.operandAt(schema_.operandCount))
      checker_.diagnostics.error(syntax.name.span, "no operand can follow a starred one");
    else if (syntax.defaultValue && !syntax.defaultValue->is<ast::NoneLiteral>())
      checker_.diagnostics.error(syntax.defaultValue->span,
                                 "only an attribute has a default; give '{}' a type", syntax.name.text);
    parameter.position = schema_.operandCount++;
  }

  void describeAttribute(const ast::Parameter& syntax, const Type& type, Parameter& parameter) {
    const std::optional<ArgumentKind> kind = type.argumentKind();
    if (!type.mentions(Type::Error) && (!kind || syntax.isVariadic))
      checker_.diagnostics.error(syntax.type->span, "an attribute cannot be {}{}",
                                 syntax.isVariadic ? "a starred " : "", type);
    parameter.storage = Storage::Attribute;
    parameter.kind = kind.value_or(ArgumentKind::Opaque);
    if (!kind || !syntax.defaultValue || syntax.defaultValue->is<ast::NoneLiteral>())
      return;

    Expr value = ExpressionChecker(scope_).check(*syntax.defaultValue, type, "the default");
    auto round = [&](Expr number) {
      if (number.kind == Expr::Constant && number.type.is(Type::Float))
        number.word = toWord(checker_.dialect.roundAttribute(fromWord<double>(number.word)));
      return number;
    };
    if (value.kind == Expr::Collect)
      ExprBuilder::mapYields(value.operands[0], round);
    parameter.fixedDefault = literalWord(round(std::move(value)), *checker_.program.arena);
    if (!parameter.fixedDefault)
      checker_.diagnostics.error(syntax.defaultValue->span, "the default of an attribute must be a literal");
  }

  void addTrait(const ast::Identifier& trait) {
    if (trait.text == "stateful") {
      schema_.hasSideEffects = true;
      schema_.isDeterministic = false;
    } else if (trait.text != "commutative") {
      checker_.diagnostics.error(trait.span,
                                 "expected 'commutative', 'stateful' or '->' after the parameters");
    } else if (schema_.operandCount == 2 || schema_.operandAt(schema_.operandCount)) {
      schema_.isCommutative = true;
    } else {
      checker_.diagnostics.error(trait.span, "a commutative op has two operands, or a starred one");
    }
  }

  void addResult(const ast::Expr& syntax) {
    ResultSchema& result = schema_.results.emplace_back();
    const auto* name = syntax.as<ast::NameExpr>();
    if (name && name->name == "_")
      return;
    if (const auto* dtype = syntax.as<ast::DTypeLiteral>()) {
      result.fixedDType = dtype->value;
      return;
    }
    // `bool[x.shape]`
    if (const auto* index = syntax.as<ast::IndexExpr>(); index && index->base->is<ast::DTypeLiteral>()) {
      result.fixedDType = index->base->as<ast::DTypeLiteral>()->value;
      result.shapeOfOperand = operandOf(*index->index, "shape");
    } else if (const auto* member = syntax.as<ast::MemberExpr>(); member && member->member.text == "dtype") {
      result.dtypeOfOperand = operandOf(syntax, "dtype");
    } else {
      result.dtypeOfOperand = result.shapeOfOperand = operandOf(syntax, "type");
    }
    if (result.dtypeOfOperand) {
      result.dtypeGroup = *result.dtypeOfOperand + 1;
      schema_.parameters[*result.dtypeOfOperand].dtypeGroup = result.dtypeGroup;
    }
  }

  /// The position of `x` in `x.property`.
  std::optional<uint32_t> operandOf(const ast::Expr& syntax, llvm::StringRef property) {
    const auto* member = syntax.as<ast::MemberExpr>();
    const auto* name =
        member && member->member.text == property ? member->base->as<ast::NameExpr>() : nullptr;
    const Parameter* parameter = name ? schema_.find(Name(name->name)) : nullptr;
    if (parameter && parameter->storage == Storage::Operand)
      return parameter->position;
    if (name)
      checker_.diagnostics.error(member->base->span, "'{}' is not an operand of '{}'", name->name,
                                 schema_.name);
    else
      checker_.diagnostics.error(
          syntax.span, "a result type is written like 'x.type', 'x.dtype', 'i64', 'bool[x.shape]' or '_'");
    return std::nullopt;
  }

  Checker& checker_;
  Scope scope_;
  OpSchema schema_;
};

bool sameSchema(const OpSchema& a, const OpSchema& b) {
  auto sameParameter = [](const Parameter& x, const Parameter& y) {
    return x.name == y.name && x.storage == y.storage && x.kind == y.kind && x.presence == y.presence &&
           x.hasDefault() == y.hasDefault() &&
           (!x.hasDefault() || sameArgument(x.kind, *x.fixedDefault, *y.fixedDefault));
  };
  auto sameResult = [](const ResultSchema& x, const ResultSchema& y) {
    return x.dtypeOfOperand == y.dtypeOfOperand && x.shapeOfOperand == y.shapeOfOperand &&
           x.fixedDType == y.fixedDType;
  };
  return a.isCommutative == b.isCommutative && a.hasSideEffects == b.hasSideEffects &&
         llvm::equal(a.parameters, b.parameters, sameParameter) &&
         llvm::equal(a.results, b.results, sameResult);
}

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
    if (callsAny(Instruction::ReachesJump, Instruction::ZeroSignCounts, Instruction::MayChangeRounding,
                 Instruction::Evaluate))
      questions |= Questions::Jumps;
    if (part.function)
      questions |= part.function->questions;
  });
  return questions;
}

const Function* checkFunction(Checker& checker, const ast::File& file, const ast::Function& syntax) {
  const size_t errorsBefore = checker.diagnostics.errorCount();
  checkParameterNames(syntax.parameters, checker.diagnostics);

  Function function;
  function.name = syntax.name.text;
  function.span = syntax.span;
  Scope scope(checker, file);
  for (const ast::Parameter& parameter : syntax.parameters) {
    if (parameter.isVariadic)
      checker.diagnostics.error(parameter.name.span, "a function has no starred parameter; pass a list");
    else if (!parameter.type)
      checker.diagnostics.error(parameter.name.span, "parameter '{0}' needs a type, as in '{0}: int'",
                                parameter.name.text);
    Type type = parameter.type ? resolveType(*parameter.type, checker) : Type::Error;
    type = parameter.isOptional ? Type::optional(type) : type;

    Scope noParameters(checker, file);
    std::optional<Expr>& fallback = function.defaults.emplace_back();
    if (parameter.defaultValue)
      fallback = checkDefault(noParameters, *parameter.defaultValue, type);
    function.parameters.push_back(scope.declare(parameter.name.text, type, parameter.name.span));
  }

  ExpressionChecker expressions(scope);
  const Type result = syntax.result ? resolveType(*syntax.result, checker) : Type::Error;
  function.body = isHostFunction(syntax, scope) ? callHost(checker, syntax, function, result)
                  : syntax.result               ? expressions.check(*syntax.body, result, "the result")
                                                : expressions.infer(*syntax.body);
  checker.limitSize(function.body.type, syntax.name.span);
  function.body.walk([&](const Expr& part) {
    if (part.function)
      function.depth = std::max(function.depth, part.function->depth + 1);
  });
  if (function.depth > maxHelperNesting)
    checker.reportDeepHelpers(syntax.name.span);
  if (checker.diagnostics.errorCount() > errorsBefore || function.body.isError())
    return nullptr;
  scope.leave({});
  function.questions = questionsOf(function.body);
  addHostFunctions(function.body, function.hostFunctions);
  return &checker.program.functions.emplace_back(std::move(function));
}

const OpSchema* checkOpDeclaration(Checker& checker, const ast::File& file,
                                   const ast::OpDeclaration& syntax) {
  const size_t errorsBefore = checker.diagnostics.errorCount();
  if (!checker.dialect.versionsOf(Name(syntax.name.text)).empty())
    checker.diagnostics.error(syntax.name.span, "dialect '{}' already has an op '{}'", checker.dialect.name(),
                              syntax.name.text);
  checkParameterNames(syntax.parameters, checker.diagnostics);
  OpSchema schema = OpDeclarationChecker(checker, file).run(syntax);
  if (checker.diagnostics.errorCount() > errorsBefore)
    return nullptr;

  for (const OpSchema& earlier : checker.program.declaredOps) {
    if (earlier.name != schema.name)
      continue;
    if (sameSchema(earlier, schema))
      return &earlier;
    checker.diagnostics.error(syntax.name.span, "another file declares '{}' differently", schema.name);
    return nullptr;
  }
  return &checker.program.declaredOps.emplace_back(std::move(schema));
}

} // namespace rulec::check
