#include "runtime/ir/arithmetic.h"

#include "runtime/ir/stored_source.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/reader.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <cmath>

namespace rulec::arithmetic {
namespace {

using enum Influence;

/// False for a constant that is too large to be read for this.
bool isConstantWith(const Tensor* tensor, bool (*holds)(double)) {
  return tensor && tensor->elementCount() <= kernels::blockSize && kernels::everyElement(*tensor, holds);
}

/// Adding it rounds a number coarsely, as in `x + c - c`, or cancels its first digits.
bool isLargeSummand(const Tensor* summand) {
  const auto sample = firstElementsOf(*summand);
  if (sample.empty())
    return false;
  // Trained biases have single elements of this size.
  if (isFloat(summand->dtype()) && bitWidth(summand->dtype()) < 32)
    return llvm::all_of(sample, [](double c) { return std::abs(c) >= 16; });
  // A mask of attention leaves an element alone, or is there to drown it.
  const double least = *llvm::min_element(sample);
  const bool isMask =
      llvm::is_contained(sample, 0.0) && llvm::all_of(sample, [&](double c) { return c == 0 || c == least; });
  return !isMask && llvm::any_of(sample, [](double c) { return std::abs(c) >= 256; });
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
    {"relu", always<Rectified>},
    {"neg negate", always<Cancels>},
    {"reciprocal sqrt rsqrt", always<Divides>},
    {"log log2 log10", always<Logarithmic>},
    // It jumps by a whole turn where its first argument changes sign.
    {"atan2", always<ShowsBits>},
    // Their domains end at 1 or -1, and a last digit beyond gives NaN.
    {"asin acos acosh atanh log1p erfinv", always<Jumps>},
    {"sin cos cosine tan", always<Periodic>},
    {"abs square exp exponential cosh erfc sigmoid logistic softplus", always<Unsigned>},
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
  const Tensor scalar = kernels::fromFloats({}, number.value_or(0));
  const Tensor* other = number ? &scalar : nullptr;
  return rule({position, other, llvm::ArrayRef(&other, number ? 1 : 0)});
}

Influence sum(const Argument& argument) {
  return llvm::any_of(argument.storedBeside, isLargeSummand) ? Jumps : Summed;
}

Influence difference(const Argument& argument) {
  if (llvm::any_of(argument.storedBeside, isLargeSummand))
    return Jumps;
  return argument.other ? Cancels : Subtracted;
}

Influence product(const Argument& argument) { return argument.isRepeated ? Unsigned : Scales; }

Influence quotient(const Argument& argument) { return argument.position == 0 ? Scales : Divides; }

Influence power(const Argument& argument) {
  const Tensor* other = argument.other;
  // A negative base has only whole powers, and an integer one gives whole results.
  if (argument.position == 1)
    return isConstantWith(other, [](double base) { return base > 0; }) && isFloat(other->dtype()) ? Unsigned
                                                                                                  : Jumps;
  // Any other power has a pole or an edge at 0.
  if (!isConstantWith(other, [](double n) { return n >= 0 && n == std::floor(n); }))
    return Divides;
  return isConstantWith(other, [](double n) { return std::fmod(n, 2) == 0; }) ? Unsigned : Carried;
}

} // namespace rulec::arithmetic
