#include "compiler/check/op_results.h"

#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"
#include "compiler/check/host_functions.h"

namespace rulec::check {
namespace {

bool isName(const ast::Expr& syntax, llvm::StringRef spelling) {
  const auto* name = syntax.as<ast::NameExpr>();
  return name && name->name == spelling;
}

/// Inference runs again only when an operand changes, and also while no rule is being tried.
bool looksBeyondNode(const Expr& part) {
  using enum Instruction;
  constexpr Instruction questions[] = {
      AddedBytes,    DuplicateOf, Evaluate,       HasEffects, HolderOf,    InliningGrowth,
      InputWith,     IsOutput,    MayHaveOffset,  NodeName,   OperandWith, Option,
      OriginalBytes, ReachesJump, SameElementsAs, Uses,       ValueName,   ZeroSignCounts};
  constexpr Instruction changes[] = {Inline,  SetDType,  SetProperty,   SetShape,
                                     SetType, StartNode, TakeProperties};
  const auto isCalled = [&](Instruction instruction) { return part.calls(instruction); };
  return llvm::any_of(questions, isCalled) || llvm::any_of(changes, isCalled);
}

/// Turns the expression for one result into a function of a node and a number of results.
class TypeFunctionChecker {
public:
  TypeFunctionChecker(Checker& checker, const ast::File& file, const OpSchema& schema, Span span)
      : checker_(checker), build_(checker.build), scope_(checker, file), schema_(schema), span_(span),
        node_(build_.addLocal(Type::Node, span)), count_(build_.addLocal(Type::Int, span)) {}

  Function ofExpression(const ast::OpDeclaration& item, const ast::Expr& syntax, bool isStarred) {
    std::vector<Step> steps;
    for (const auto& [written, parameter] : llvm::zip_equal(item.parameters, schema_.parameters)) {
      Expr value = parameter.storage == Storage::Operand ? readOperand(parameter) : readAttribute(parameter);
      const LocalId local = scope_.declare(written.name.text, value.type, written.name.span);
      steps.push_back({Purpose::Binding, local, std::move(value)});
    }
    Expr types = asTypes(ExpressionChecker(scope_).infer(syntax), isStarred);
    if (const Expr* culprit = findReachable(types, looksBeyondNode))
      checker_.diagnostics.error(culprit->span, "a result type of '{}' can depend only on its own arguments",
                                 schema_.name);
    std::erase_if(steps, [&](const Step& step) { return !checker_.program.locals[*step.local].isUsed; });
    return finish(afterSteps(std::move(steps), std::move(types)));
  }

  Function ofHost(bool isStarred) {
    const Type result = isStarred ? Type::list(Type::ValueType) : Type::ValueType;
    return finish(asTypes(callHost(build_, schema_.name.str(), exprs(node()), result, span_), isStarred));
  }

private:
  Expr node() const { return build_.read(node_, span_); }
  Expr call(Instruction instruction, std::vector<Expr> arguments, const Type& result = {}) {
    return build_.call(instruction, std::move(arguments), span_, result);
  }

  Expr readOperand(const Parameter& operand) {
    const Expr position = intConstant(operand.position, span_);
    const Expr zero = intConstant(0, span_);
    if (operand.presence != Presence::Variadic)
      return call(operand.presence == Presence::Optional ? Instruction::OptionalOperandAt
                                                         : Instruction::OperandAt,
                  {node(), position, zero});
    const Expr end =
        call(Instruction::LastStarEnd, {position, call(Instruction::OperandCount, {node()}), zero});
    return call(Instruction::OperandsBetween, {node(), position, end, zero, listOf(Type::Op, {}, span_)});
  }

  Expr readAttribute(const Parameter& attribute) {
    const Expr key = nameConstant(attribute.name, span_);
    Expr value =
        call(Instruction::Argument, {node(), key, constant(Type::ArgumentKind, attribute.kind, span_)},
             Type::of(attribute));
    if (attribute.presence == Presence::Required || attribute.hasDefault())
      return value;
    return build_.ifGiven(node(), key, std::move(value), span_);
  }

  Expr asType(Expr value) {
    return value.type.is(Type::DType) ? call(Instruction::UnrankedType, exprs(std::move(value))) : value;
  }

  Expr asTypes(Expr value, bool isStarred) {
    const bool isList = isStarred && value.type.is(Type::List);
    const Type element = isList ? value.type.element() : value.type;
    if (!element.is(Type::ValueType) && !element.is(Type::DType)) {
      if (!value.isError() && !build_.rejectOptional(value))
        checker_.diagnostics.error(value.span, "a result needs a type{} or '_', not {}",
                                   isStarred ? ", a dtype, a list of either" : ", a dtype", value.type);
      return errorExpr(span_);
    }
    if (!isList)
      return call(
          Instruction::Multiply,
          exprs(listOf(Type::ValueType, exprs(asType(std::move(value))), span_), build_.read(count_, span_)));
    Expr types = build_.collected(std::move(value));
    ExprBuilder::mapYields(types.operands[0], [&](Expr each) { return asType(std::move(each)); });
    types.type = Type::list(Type::ValueType);
    return types;
  }

  Function finish(Expr body) {
    Function function;
    function.name = schema_.name.str();
    function.span = span_;
    function.parameters = {node_, count_};
    function.defaults.resize(function.parameters.size());
    function.body = std::move(body);
    summarize(function, checker_, span_);
    return function;
  }

  Checker& checker_;
  ExprBuilder& build_;
  Scope scope_;
  const OpSchema& schema_;
  Span span_;
  LocalId node_;
  LocalId count_;
};

class ResultChecker {
public:
  ResultChecker(Checker& checker, const ast::File& file, const ast::OpDeclaration& item, OpSchema& schema)
      : checker_(checker), file_(file), item_(item), schema_(schema) {}

  std::optional<Function> add(const ast::Expr& written) {
    const auto* star = written.as<ast::StarExpr>();
    const auto* optional = written.as<ast::OptionalExpr>();
    const bool isStarred = star && !star->isDouble;
    const ast::Expr& type = isStarred ? *star->operand : optional ? *optional->operand : written;
    const Presence presence = isStarred  ? Presence::Variadic
                              : optional ? Presence::Optional
                                         : Presence::Required;
    checkOrder(presence, written.span);

    ResultSchema& result = schema_.results.emplace_back();
    result.presence = presence;
    if (isName(type, "_") || describe(type, result))
      return std::nullopt;

    TypeFunctionChecker functions(checker_, file_, schema_, type.span);
    const bool asksHost = isName(type, "host") && !schema_.find(Name("host"));
    if (asksHost && item_.results.size() > 1)
      checker_.diagnostics.error(type.span, "'host' must be the only result; write '*host' for several");
    Function function =
        asksHost ? functions.ofHost(isStarred) : functions.ofExpression(item_, type, isStarred);
    result.hostFunctions = function.hostFunctions;
    return function;
  }

private:
  void checkOrder(Presence presence, Span span) const {
    const Presence previous = schema_.results.empty() ? Presence::Required : schema_.results.back().presence;
    if (previous == Presence::Variadic)
      checker_.diagnostics.error(span, "no result can follow a starred one");
    else if (previous == Presence::Optional && presence == Presence::Required)
      checker_.diagnostics.error(span, "a result after an optional one must be optional too");
  }

  /// Notes what a schema can state of the type, and says whether that is all of it. What is noted holds even
  /// where the rest declines, and gives a number among the operands its dtype.
  bool describe(const ast::Expr& type, ResultSchema& result) {
    if (const std::optional<uint32_t> operand = operandOf(type, "type")) {
      tie(result, *operand);
      result.shapeOfOperand = operand;
      return true;
    }
    const auto* index = type.as<ast::IndexExpr>();
    const ast::Expr& dtype = index ? *index->base : type;
    if (const auto* literal = dtype.as<ast::DTypeLiteral>())
      result.fixedDType = literal->value;
    else if (const std::optional<uint32_t> operand = operandOf(dtype, "dtype"))
      tie(result, *operand);
    else
      return false;
    if (index)
      result.shapeOfOperand = operandOf(*index->index, "shape");
    return !index || result.shapeOfOperand;
  }

  void tie(ResultSchema& result, uint32_t operand) {
    result.dtypeOfOperand = operand;
    schema_.parameters[operand].dtypeGroup = result.dtypeGroup = operand + 1;
  }

  /// The position of the operand `x`, if this is `x.property`.
  std::optional<uint32_t> operandOf(const ast::Expr& syntax, llvm::StringRef property) const {
    const auto* member = syntax.as<ast::MemberExpr>();
    const auto* name =
        member && member->member.text == property ? member->base->as<ast::NameExpr>() : nullptr;
    const Parameter* parameter = name ? schema_.find(Name(name->name)) : nullptr;
    return parameter && parameter->storage == Storage::Operand ? std::optional(parameter->position)
                                                               : std::nullopt;
  }

  Checker& checker_;
  const ast::File& file_;
  const ast::OpDeclaration& item_;
  OpSchema& schema_;
};

} // namespace

std::vector<std::optional<Function>> checkResults(Checker& checker, const ast::File& file,
                                                  const ast::OpDeclaration& syntax, OpSchema& schema) {
  ResultChecker results(checker, file, syntax, schema);
  std::vector<std::optional<Function>> functions;
  for (const ast::Expr& result : syntax.results)
    functions.push_back(results.add(result));
  if (syntax.results.empty()) {
    schema.results.emplace_back();
    functions.emplace_back();
  }
  return functions;
}

} // namespace rulec::check
