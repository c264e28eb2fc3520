#include "runtime/ir/arithmetic.h"

#include "runtime/eval/elements.h"
#include "runtime/eval/reader.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <cmath>

namespace rulec::arithmetic {
namespace {

using enum Influence;

/// False for a constant that is too large to be read for this.
bool isConstantWith(const Tensor* tensor, bool (*holds)(double)) {
  return tensor && tensor->elementCount() <= eval::blockSize &&
         eval::forEachBlock<double>(*tensor,
                                    [&](llvm::ArrayRef<double> block) { return llvm::all_of(block, holds); });
}

const Tensor* onlyOther(const Argument& argument) {
  return argument.others.size() == 1 ? argument.others.front() : nullptr;
}

/// Adding it rounds a number coarsely, as in `x + c - c`, or cancels its first digits.
bool isLargeSummand(const Tensor* summand) {
  if (summand && bitWidth(summand->dtype()) < 32)
    return isConstantWith(summand, [](double c) { return std::abs(c) >= 16; });
  return isConstantWith(summand, [](double c) { return std::abs(c) >= 256; });
}

template <Influence Always> Influence always(const Argument& /*argument*/) { return Always; }

struct Functions {
  llvm::StringLiteral names;
  Rule rule;
};

constexpr Functions functions[] = {
    {"add", sum},
    {"sub subtract", difference},
    {"mul multiply", product},
    {"div divide", quotient},
    {"pow power", power},
    {"floor ceil round trunc frac sign mod fmod remainder floor_divide", always<Jumps>},
    // A pole, an edge or a cut at 0.
    {"reciprocal sqrt rsqrt log log2 log10 atan2", always<Divides>},
    // Their domains end at 1 or -1, and a last digit beyond gives NaN.
    {"asin acos acosh atanh log1p erfinv", always<Jumps>},
    {"sin cos cosine tan", always<Periodic>},
    {"abs square exp exponential cosh erfc sigmoid logistic softplus logaddexp",
     always<CarriedWithoutZeroSign>},
    {"softmax softmin log_softmax", always<Relative>},
};

} // namespace

void forEachFunction(llvm::function_ref<void(llvm::StringRef, Rule)> visit) {
  for (const Functions& row : functions)
    for (const llvm::StringRef name : llvm::split(row.names, ' '))
      visit(name, row.rule);
}

Rule ruleOf(llvm::StringRef name) {
  static const auto byName = [] {
    llvm::StringMap<Rule> map;
    forEachFunction([&](llvm::StringRef each, Rule rule) { map[each] = rule; });
    return map;
  }();
  const Rule rule = byName.lookup(name);
  return rule ? rule : always<Carried>;
}

Influence beside(std::optional<double> number, Rule rule, size_t position) {
  const Tensor scalar = eval::fromFloats({}, number.value_or(0));
  const Tensor* other = number ? &scalar : nullptr;
  return rule({position, other});
}

Influence sum(const Argument& argument) {
  // A small positive summand is there to keep a divisor from 0. Any other may be negative.
  const Influence asDifference = difference(argument);
  const bool isShifted = isConstantWith(onlyOther(argument), [](double c) { return c > 0; });
  return isShifted && asDifference != Jumps ? CarriedWithoutZeroSign : asDifference;
}

Influence difference(const Argument& argument) {
  return llvm::any_of(argument.others, isLargeSummand) ? Jumps : Cancels;
}

Influence product(const Argument& argument) { return argument.isRepeated ? CarriedWithoutZeroSign : Scales; }

Influence quotient(const Argument& argument) { return argument.position == 0 ? Scales : Divides; }

Influence power(const Argument& argument) {
  const Tensor* other = onlyOther(argument);
  // A negative base has only whole powers, and an integer one gives whole results.
  if (argument.position == 1)
    return isConstantWith(other, [](double base) { return base > 0; }) && isFloat(other->dtype())
               ? CarriedWithoutZeroSign
               : Jumps;
  // Any other power has a pole or an edge at 0.
  if (!isConstantWith(other, [](double n) { return n >= 0 && n == std::floor(n); }))
    return Divides;
  return isConstantWith(other, [](double n) { return std::fmod(n, 2) == 0; }) ? CarriedWithoutZeroSign
                                                                              : Carried;
}

} // namespace rulec::arithmetic
