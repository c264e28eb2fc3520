#include "runtime/dialects/pnnx/expression_influence.h"

#include "runtime/ir/arithmetic.h"
#include "runtime/ir/node_facts.h"

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace rulec::pnnx {
namespace {

using enum Influence;

/// A part of the text of an expression.
struct Term {
  /// That of the operand in question on this part; nothing if the part does not name it.
  std::optional<Influence> influence;
  std::optional<double> number;
  /// The signs of the operands are not known here.
  bool isNeverNegative = false;
};

/// A list is a call of the function without a name.
struct Call {
  llvm::StringRef function;
  llvm::SmallVector<Term, 2> arguments;
};

Influence influenceOfArgument(const Call& call, size_t position) {
  if (call.function == "int")
    return Jumps;
  if (call.function == "size")
    return Lost;
  const std::optional<double> other =
      call.arguments.size() == 2 ? call.arguments[1 - position].number : std::nullopt;
  return arithmetic::beside(other, arithmetic::ruleOf(call.function), position);
}

Term resultOf(const Call& call) {
  llvm::SmallVector<Influence, 2> onCall;
  SignOfResult sign;
  for (const Term& argument : call.arguments) {
    onCall.push_back(influenceOfArgument(call, onCall.size()));
    sign.add(onCall.back(), argument.number.has_value(), [&] { return argument.isNeverNegative; });
  }
  Term result{{}, {}, sign.isNeverNegative()};
  for (const auto [argument, influence] : llvm::zip_equal(call.arguments, onCall)) {
    const Influence outer = influence == Summed && result.isNeverNegative ? Unsigned : influence;
    if (argument.influence)
      result.influence = either(result.influence.value_or(Lost), chained(*argument.influence, outer));
  }
  return result;
}

Term leaf(llvm::StringRef word, const Use& operand) {
  if (size_t index = 0; word.consume_front("@"))
    return !word.getAsInteger(10, index) && index == operand.position() ? Term{Carried, {}} : Term();
  double number = 0;
  return llvm::to_float(word, number) ? Term{{}, number, number >= 0} : Term();
}

} // namespace

Influence influenceInExpression(const Use& operand) {
  Arena arena;
  llvm::StringRef text = stringOf(*operand.user(), "expr", arena);
  std::vector<Call> open(1);
  while (!text.empty()) {
    const llvm::StringRef word = text.substr(0, text.find_first_of("([,])"));
    const llvm::StringRef mark = text.substr(word.size(), 1);
    text = text.substr(word.size() + 1);
    if (mark == "(" || mark == "[")
      open.push_back({word, {}});
    else if (!word.empty())
      open.back().arguments.push_back(leaf(word, operand));
    if ((mark == ")" || mark == "]") && open.size() > 1) {
      const Term result = resultOf(open.back());
      open.pop_back();
      open.back().arguments.push_back(result);
    }
  }
  if (open.size() > 1)
    return Jumps;
  const Term whole = resultOf(open.front());
  const Influence influence = whole.influence.value_or(Lost);
  // The weaker influences would vouch for the sign of the result.
  return influence == Lost || whole.isNeverNegative ? influence : either(influence, Cancels);
}

} // namespace rulec::pnnx
