// Choosing among the overloads of a built-in function.
#include "compiler/check/expr_builder.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace rulec::check {
namespace {

/// The types that the variables of a signature stand for in one call.
class Substitution {
public:
  Substitution() { types_.fill(Type::Never); }

  /// Widens the variables in `parameter` to take in `argument`. False if they cannot.
  bool infer(const Type& parameter, const Type& argument) {
    if (parameter.is(Type::Variable)) {
      Type& bound = types_[parameter.variableIndex()];
      const std::optional<Type> widened = commonType(bound, argument);
      bound = widened.value_or(bound);
      return widened.has_value();
    }
    if (!parameter.is(argument.kind()))
      return true;
    return llvm::all_of(llvm::zip(parameter.parts(), argument.parts()),
                        [&](const auto& pair) { return infer(std::get<0>(pair), std::get<1>(pair)); });
  }

  Type apply(const Type& type) const {
    if (type.is(Type::Variable))
      return types_[type.variableIndex()];
    if (!type.mentions(Type::Variable))
      return type;
    std::vector<Type> parts;
    for (const Type& part : type.parts())
      parts.push_back(apply(part));
    return type.withParts(parts);
  }

private:
  std::array<Type, 4> types_;
};

bool isTensorLike(const Type& type) { return type.is(Type::Tensor) || type.is(Type::Value); }
bool isFunctionName(llvm::StringRef name) { return llvm::isAlpha(name.front()) || name.front() == '$'; }

std::optional<unsigned> costOfCall(const Primitive& primitive, llvm::ArrayRef<Expr> arguments,
                                   Substitution& substitution) {
  if (primitive.parameters.size() != arguments.size())
    return std::nullopt;
  // `[1, 2] - 1` is a mistake, as in Python, not arithmetic on tensors.
  if (!isFunctionName(primitive.name) && llvm::any_of(primitive.parameters, isTensorLike) &&
      llvm::none_of(arguments, [](const Expr& argument) { return isTensorLike(argument.type); }))
    return std::nullopt;

  for (const auto& [parameter, argument] : llvm::zip(primitive.parameters, arguments))
    if (!substitution.infer(parameter, argument.type))
      return std::nullopt;
  unsigned total = 0;
  for (const auto& [parameter, argument] : llvm::zip(primitive.parameters, arguments)) {
    const std::optional<unsigned> cost = conversionCost(argument.type, substitution.apply(parameter));
    if (!cost)
      return std::nullopt;
    total += *cost;
  }
  return total;
}

} // namespace

std::optional<Expr> ExprBuilder::tryCall(llvm::StringRef name, std::vector<Expr>& arguments, Span span,
                                         const Type& result) {
  if (llvm::any_of(arguments, [](const Expr& argument) { return argument.isError(); }))
    return errorExpr(span);

  const Primitive* best = nullptr;
  Substitution bestSubstitution;
  unsigned bestCost = UINT_MAX;
  for (const Primitive& primitive : primitivesNamed(name)) {
    Substitution substitution;
    if (const std::optional<unsigned> cost = costOfCall(primitive, arguments, substitution);
        cost && *cost < bestCost) {
      best = &primitive;
      bestSubstitution = substitution;
      bestCost = *cost;
    }
  }
  if (!best)
    return std::nullopt;

  for (auto [parameter, argument] : llvm::zip(best->parameters, arguments))
    argument = convert(std::move(argument), bestSubstitution.apply(parameter));
  Expr call = makeExpr(Expr::Call, best->needsResultType() ? result : bestSubstitution.apply(best->result),
                       span, std::move(arguments));
  call.primitive = best;
  return call;
}

Expr ExprBuilder::call(llvm::StringRef name, std::vector<Expr> arguments, Span span, const Type& result) {
  if (std::optional<Expr> found = tryCall(name, arguments, span, result))
    return std::move(*found);
  if (llvm::none_of(arguments, [&](const Expr& argument) { return rejectOptional(argument); }))
    reportNoOverload(name, arguments, span);
  return errorExpr(span);
}

void ExprBuilder::reportNoOverload(llvm::StringRef name, llvm::ArrayRef<Expr> arguments, Span span) {
  std::vector<Type> given;
  for (const Expr& argument : arguments)
    given.push_back(argument.type);

  if (name.consume_front(".")) {
    diagnostics_.error(span, "{} has no property '{}'", given[0], name);
  } else if (name == "[]") {
    diagnostics_.error(span, "{} cannot be indexed", given[0]);
  } else if (llvm::is_contained({"==", "!=", "<", "<="}, name)) {
    // `a > b` has become `b < a`.
    if (arguments.back().span.end <= arguments.front().span.begin)
      std::ranges::reverse(given);
    diagnostics_.error(span, "cannot compare {}", fmt::join(given, " with "));
  } else if (!isFunctionName(name)) {
    diagnostics_.error(span, "cannot apply '{}' to {}", name, fmt::join(given, " and "));
  } else {
    std::vector<std::string> signatures;
    for (const Primitive& primitive : primitivesNamed(name))
      signatures.push_back(fmt::format("({})", fmt::join(primitive.parameters, ", ")));
    diagnostics_.error(span, "'{}' takes {}, not ({})", name, fmt::join(signatures, " or "),
                       fmt::join(given, ", "));
  }
}

} // namespace rulec::check
