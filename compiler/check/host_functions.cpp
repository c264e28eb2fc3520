#include "compiler/check/host_functions.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

bool isPlainData(const Type& type) {
  const Type::Kind kind = type.is(Type::List) ? type.element().kind() : type.kind();
  return type.is(Type::Bool) || kind == Type::Int || kind == Type::Float || kind == Type::Str;
}

} // namespace

bool isHostFunction(const ast::Function& syntax, const Scope& scope) {
  const auto* body = syntax.body->as<ast::NameExpr>();
  return body && body->name == "host" && !scope.find("host");
}

Expr callHost(Checker& checker, const ast::Function& syntax, const Function& function, const Type& result) {
  constexpr llvm::StringRef plainTypes = "bool, int, float, str, [int], [float] or [str]";
  const Span span = syntax.body->span;
  std::vector<Type> types;
  std::vector<Expr> arguments;
  for (const LocalId parameter : function.parameters) {
    Local& local = checker.program.locals[parameter];
    local.isUsed = true;
    const Type& type = types.emplace_back(local.type);
    if (!type.mentions(Type::Error) && !isPlainData(type) && !type.is(Type::Value) && !type.is(Type::Tensor))
      checker.diagnostics.error(local.span, "a host function takes value, tensor, {}, not {}", plainTypes,
                                type);
    arguments.push_back(
        checker.build.call(Instruction::HostArgument, exprs(checker.build.read(parameter, span)), span));
  }
  if (!syntax.result)
    checker.diagnostics.error(span, "a host function needs its result type, as in '-> bool = host'");
  else if (!result.mentions(Type::Error) && !isPlainData(result))
    checker.diagnostics.error(syntax.result->span, "a host function gives {}, not {}", plainTypes, result);

  const Name signature(fmt::format("{}({}) -> {}", function.name, fmt::join(types, ", "), result));
  return checker.build.call(
      Instruction::CallHost,
      exprs(nameConstant(signature, span), listOf(Type::Int, std::move(arguments), span)), span, result);
}

void addHostFunctions(const Expr& expr, std::vector<Name>& signatures) {
  const auto add = [&](Name signature) {
    if (!llvm::is_contained(signatures, signature))
      signatures.push_back(signature);
  };
  expr.walk([&](const Expr& part) {
    if (part.function)
      llvm::for_each(part.function->hostFunctions, add);
    else if (part.calls(Instruction::CallHost))
      add(fromWord<Name>(part.operands.front().word));
  });
}

void addHostFunctions(const Variant& variant, std::vector<Name>& signatures) {
  for (const Step& step : variant.steps)
    addHostFunctions(step.value, signatures);
  for (const EachPattern& each : variant.eachPatterns)
    for (const Variant& inner : each.variants)
      addHostFunctions(inner, signatures);
}

} // namespace rulec::check
