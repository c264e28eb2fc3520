#include "compiler/check/op_results.h"

#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"
#include "compiler/check/host_functions.h"
#include "compiler/check/node_function.h"

namespace rulec::check {
namespace {

bool isName(const ast::Expr& syntax, llvm::StringRef spelling) {
  const auto* name = syntax.as<ast::NameExpr>();
  return name && name->name == spelling;
}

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

    const bool asksHost = isName(type, "host") && !schema_.find(Name("host"));
    if (asksHost && item_.results.size() > 1)
      checker_.diagnostics.error(type.span, "'host' must be the only result; write '*host' for several");
    NodeFunction source(checker_, file_, schema_, type.span);
    source.bind(item_.parameters);
    Expr value = asksHost ? callHost(checker_.build, schema_.name.str(), exprs(source.node()),
                                     isStarred ? Type::list(Type::ValueType) : Type::ValueType, type.span)
                          : ExpressionChecker(source.scope).infer(type);
    Function function = source.finish(source.asTypes(std::move(value), isStarred), "a result type");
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
