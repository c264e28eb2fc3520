#include "compiler/check/host_functions.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// Whether it can go both to the host and back.
bool isPlainData(const Type& type) {
  return type.is(Type::Bool) ||
         llvm::is_contained({Type::Int, Type::Float, Type::Str, Type::Enum, Type::ValueType},
                            elementOrSelf(type).kind());
}

/// To the host, a member of an enumeration is its name.
Type asHostSeesIt(const Type& type) {
  if (type.is(Type::List))
    return Type::list(asHostSeesIt(type.element()));
  return type.is(Type::Enum) ? Type::Str : type;
}

} // namespace

bool isHostFunction(const ast::Function& syntax, const Scope& scope) {
  const auto* body = syntax.body->as<ast::NameExpr>();
  return body && body->name == "host" && !scope.find("host");
}

Expr hostBody(Checker& checker, const ast::Function& syntax, const Function& function, const Type& result) {
  constexpr llvm::StringRef plainTypes = "bool, int, float, str, type, enumerations";
  const Span span = syntax.body->span;
  std::vector<Expr> arguments;
  for (const LocalId parameter : function.parameters) {
    Local& local = checker.program.locals[parameter];
    local.isUsed = true;
    const Type& type = local.type;
    if (!type.mentions(Type::Error) && !isPlainData(type) && !elementOrSelf(type).is(Type::Value) &&
        !type.is(Type::Tensor))
      checker.diagnostics.error(
          local.span,
          "a host function takes value, tensor, {} and lists of these but tensor and bool, not {}",
          plainTypes, type);
    arguments.push_back(checker.build.read(parameter, span));
  }
  if (!syntax.result)
    checker.diagnostics.error(span, "a host function needs its result type, as in '-> bool = host'");
  else if (!result.mentions(Type::Error) && !isPlainData(result))
    checker.diagnostics.error(syntax.result->span,
                              "a host function gives {} and lists of these but bool, not {}", plainTypes,
                              result);
  return callHost(checker.build, function.name, std::move(arguments), result, span);
}

Expr callHost(ExprBuilder& build, llvm::StringRef name, std::vector<Expr> arguments, const Type& result,
              Span span) {
  std::vector<Type> types;
  for (Expr& argument : arguments) {
    types.push_back(asHostSeesIt(argument.type));
    argument = build.call(Instruction::HostArgument, exprs(std::move(argument)), span);
  }
  const Name signature(fmt::format("{}({}) -> {}", name, fmt::join(types, ", "), asHostSeesIt(result)));
  Expr answer =
      build.call(Instruction::CallHost,
                 exprs(nameConstant(signature, span), listOf(Type::Int, std::move(arguments), span)), span,
                 asHostSeesIt(result));
  return build.convert(std::move(answer), result);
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

} // namespace rulec::check
