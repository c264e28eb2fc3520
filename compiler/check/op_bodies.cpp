#include "compiler/check/op_bodies.h"

#include "compiler/check/declarations.h"
#include "compiler/check/descriptions.h"
#include "compiler/check/expressions.h"
#include "compiler/check/node_function.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// A list of numbers is one constant. Any other list has an element for each result.
bool givesSeveral(const Type& type) { return type.is(Type::List) && holdsTensor(type.element()); }

Expr checkTypes(NodeFunction& function, llvm::ArrayRef<ast::Expr> results, ExprBuilder& build) {
  std::vector<Expr> lists;
  for (const ast::Expr& written : results) {
    const auto* star = written.as<ast::StarExpr>();
    const ast::Expr& type = star ? *star->operand : written;
    const auto* name = type.as<ast::NameExpr>();
    lists.push_back(function.asTypes(name && name->name == "_"
                                         ? constant(Type::DType, DType::Unknown, type.span)
                                         : ExpressionChecker(function.scope).infer(type),
                                     star != nullptr));
  }
  return combineEvenly(lists, [&](Expr a, Expr b) {
    return build.call(Instruction::Add, exprs(std::move(a), std::move(b)), results.front().span);
  });
}

bool drawsRandomNumbers(const Expr& body) {
  return findReachable(body, [](const Expr& part) {
    if (!part.calls(Instruction::StartNode) || part.operands[0].kind != Expr::Constant)
      return false;
    const auto versions = dialectOfBodies().versionsOf(fromWord<Name>(part.operands[0].word));
    return !versions.empty() && !versions.back()->isDeterministic;
  });
}

/// An item without `->` has as many results as its body gives.
void completeDeclaration(OpSchema& schema, const ast::OpDeclaration& item, const Expr& value) {
  if (item.results.empty() && givesSeveral(value.type))
    schema.results.front().presence = Presence::Variadic;
  if (drawsRandomNumbers(value))
    schema.isDeterministic = false;
}

/// Mistakes that would only make the body decline.
void checkValue(const Expr& value, const ast::OpDeclaration& item, Diagnostics& diagnostics) {
  if (const Expr* edit = findEdit(value))
    diagnostics.error(edit->span, "a body cannot change an operand; describe 'Identity(x)' instead");
  const auto readsConstant = [](const Expr& part) {
    return part.calls(Instruction::ToTensor) && part.operands[0].type.is(Type::Value);
  };
  if (value.type.is(Type::Tensor) && findReachable(value, readsConstant))
    diagnostics.warning(value.span,
                        "this works only for constant operands; build ops, as in 'Mul(x, 2)' for 'x * 2'");
  if (item.results.size() > 1 && !givesSeveral(value.type) && !value.isError())
    diagnostics.error(value.span, "the op has several results, so its body must give a list of values");
}

void addBody(Checker& checker, const ast::File& file, const ast::OpDeclaration& item, const OpSchema& schema,
             OpSchema* declared) {
  const size_t errorsBefore = checker.diagnostics.errorCount();
  NodeFunction function(checker, file, schema, item.span);
  function.bind(item.parameters);
  function.requireNothingElse();
  function.bindOwnNames();

  Expr value = item.body ? ExpressionChecker(function.scope).infer(*item.body)
                         : checkTypes(function, item.results, checker.build);
  if (item.body)
    checkValue(value, item, checker.diagnostics);
  if (declared)
    completeDeclaration(*declared, item, value);
  if (item.body && givesSeveral(value.type))
    value = checker.build.expect(std::move(value), Type::list(Type::Value), "the body");
  else if (item.body)
    value = listOf(Type::Value, exprs(checker.build.expect(std::move(value), Type::Value, "the body")),
                   item.body->span);
  Function checked = function.finish(std::move(value), item.body ? "the body" : "a result type");
  if (checker.diagnostics.errorCount() > errorsBefore ||
      findReachable(checked.body, std::mem_fn(&Expr::isError)))
    return;

  const Location location = checker.diagnostics.sources().locate(item.span);
  checker.program.bodies.push_back({{schema.name, !item.body, item.span.text().str(), item.documentation,
                                     fmt::format("{}:{}", location.file->path, location.line)},
                                    &checker.program.functions.emplace_back(std::move(checked))});
}

} // namespace

void checkBody(Checker& checker, const ast::File& file, const ast::OpDeclaration& item, OpSchema* declared) {
  Checker& inner = checker.forBodies();
  if (declared)
    return addBody(inner, file, item, *declared, declared);

  Diagnostics& diagnostics = checker.diagnostics;
  const size_t errorsBefore = diagnostics.errorCount();
  checkParameterNames(item.parameters, diagnostics);
  if (!item.traits.empty())
    diagnostics.error(item.traits.front().span, "the dialect says whether its op is '{}'",
                      item.traits.front().text);
  if (item.body && !item.results.empty())
    diagnostics.error(item.results.front().span, "the types follow from the body; leave out '->'");
  for (const ast::Identifier& name : item.names()) {
    const llvm::ArrayRef<const OpSchema*> versions = checker.dialect.versionsOf(Name(name.text));
    if (versions.empty())
      diagnostics.error(name.span, "only ops that dialect '{}' has can share a body, and it has no '{}'{}",
                        checker.dialect.name(), name.text, didYouMean(name.text, checker.dialect.opNames()));
    else if (&checker.dialect == &dialectOfBodies() || (!item.body && item.results.empty()))
      diagnostics.error(name.span, "dialect '{}' already has an op '{}'", checker.dialect.name(), name.text);
    else if (diagnostics.errorCount() == errorsBefore)
      addBody(inner, file, item, *versions.back(), nullptr);
  }
}

} // namespace rulec::check
