// Choosing among the overloads of a built-in function.
#include "compiler/check/expr_builder.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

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

/// Whether the notation means something for lists or numbers too, so that it must not make tensors of them.
bool keepsToItsOperands(Notation notation) {
  return notation == Notation::Operator || notation == Notation::Property || notation == Notation::Subscript;
}

std::optional<unsigned> costOfCall(const Primitive& primitive, llvm::ArrayRef<Expr> arguments,
                                   Substitution& substitution) {
  if (primitive.parameters.size() != arguments.size())
    return std::nullopt;
  // `[1, 2] - 1` is a mistake, as in Python, not arithmetic on tensors.
  if (keepsToItsOperands(notationOf(primitive.instruction)) &&
      llvm::any_of(primitive.parameters, isTensorLike) &&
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

std::optional<Expr> ExprBuilder::tryCall(Instruction instruction, std::vector<Expr>& arguments, Span span,
                                         const Type& result) {
  if (llvm::any_of(arguments, [](const Expr& argument) { return argument.isError(); }))
    return errorExpr(span);

  const Primitive* best = nullptr;
  Substitution bestSubstitution;
  unsigned bestCost = UINT_MAX;
  for (const Primitive& primitive : overloadsOf(instruction)) {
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

Expr ExprBuilder::call(Instruction instruction, std::vector<Expr> arguments, Span span, const Type& result) {
  if (std::optional<Expr> found = tryCall(instruction, arguments, span, result))
    return std::move(*found);
  if (llvm::none_of(arguments, [&](const Expr& argument) { return rejectOptional(argument); }))
    reportNoOverload(instruction, arguments, span);
  return errorExpr(span);
}

void ExprBuilder::reportNoOverload(Instruction instruction, llvm::ArrayRef<Expr> arguments, Span span) {
  std::vector<Type> given;
  std::string hint;
  for (const Expr& argument : arguments) {
    given.push_back(argument.type);
    if (hint.empty())
      hint = hintAtDTypeAsName(argument.span);
    if (hint.empty() && instruction != Instruction::Renamed)
      hint = hintAtReading(argument.type);
  }

  const Notation notation = notationOf(instruction);
  const llvm::StringRef name = spellingOf(instruction);
  if (isComparison(instruction)) {
    // `a > b` has become `b < a`.
    if (notation == Notation::Operator && arguments.back().span.end <= arguments.front().span.begin)
      std::ranges::reverse(given);
    diagnostics_.error(span, "cannot compare {}{}", fmt::join(given, " with "), hint);
    return;
  }
  switch (notation) {
  case Notation::Property:
    diagnostics_.error(span, "{} has no property '{}'{}", given[0], name, hint);
    return;
  case Notation::Subscript:
    diagnostics_.error(span, "{} cannot be indexed{}", given[0], hint);
    return;
  case Notation::Operator:
    diagnostics_.error(span, "cannot apply '{}' to {}{}", name, fmt::join(given, " and "), hint);
    return;
  case Notation::Conversion:
  case Notation::Internal:
    diagnostics_.error(span, "{} cannot be used here", fmt::join(given, " and "));
    return;
  case Notation::Function:
  case Notation::Name:
  case Notation::Statement:
    break;
  }
  std::vector<std::string> signatures;
  for (const Primitive& primitive : overloadsOf(instruction))
    signatures.push_back(fmt::format("({})", fmt::join(primitive.parameters, ", ")));
  diagnostics_.error(span, "'{}' takes {}, not ({}){}", name, fmt::join(signatures, " or "),
                     fmt::join(given, ", "), hint);
}

} // namespace rulec::check
