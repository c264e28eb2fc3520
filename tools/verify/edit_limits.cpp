// The changes that aim at the limits of floats: underflow, overflow, cancellation and the sign of zero.
#include "runtime/kernels/elementwise.h"
#include "tools/verify/editor.h"
#include "tools/verify/skeleton.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace rulec::verify {
namespace {

void mapElements(Datum& leaf, llvm::function_ref<double(double)> map) {
  Numbers numbers = numbersOf(*leaf.data);
  for (double& number : numbers)
    number = map(number);
  if (llvm::all_of(numbers,
                   [&](double number) { return leaf.range.low <= number && number <= leaf.range.high; }))
    leaf.hold(makeTensor(leaf.dtype, leaf.shape, numbers));
}

void fillFront(Datum& leaf, size_t count, double filler) {
  size_t index = 0;
  mapElements(leaf, [&](double number) { return index++ < count ? filler : number; });
}

} // namespace

bool Editor::harshen() {
  // Other rules get extremes anyway, while a change of rounding may well change the sign of a zero.
  if (!subject_.info().changesRounding)
    return random_.chance(20) && revealZeroSign();
  // A rule that means to change decisions may well break the ties that tiny or huge numbers make.
  if (subject_.changesJumps())
    return false;
  // A rule cannot answer for the constants of ops outside its pattern.
  if (instance_.steps.size() > subject_.info().opCount)
    return false;
  // Beside an infinity, an overflow would pass unnoticed.
  const auto isFinite = [](const Datum* leaf) { return kernels::isFinite(*leaf->data); };
  if (!llvm::all_of(floatLeaves(/*areInputs=*/false), isFinite))
    return false;
  return random_.chance(40) ? cancelConstants() : rescaleConstants();
}

llvm::SmallVector<Datum*, 8> Editor::floatLeaves(bool areInputs) {
  llvm::SmallVector<Datum*, 8> found;
  for (const ValueId id : instance_.leaves())
    if (Datum& leaf = instance_.values[id];
        isFloat(leaf.dtype) && !leaf.isArgument && leaf.isInput() == areInputs)
      found.push_back(&leaf);
  return found;
}

/// Whole tensors move, since an ordinary element would hide what becomes of a tiny one beside it.
bool Editor::rescaleConstants() {
  const auto constants = floatLeaves(/*areInputs=*/false);
  if (constants.empty())
    return false;
  // What a function or a norm makes of tiny numbers may be all error.
  const auto isArithmetic = [&](const Step& step) { return subject_.guide.isArithmetic(step.op); };
  const bool shrinks = llvm::all_of(instance_.steps, isArithmetic) && random_.chance(75);
  const Datum* chosen = random_.pick(constants);
  for (Datum* constant : constants) {
    if (constant != chosen && random_.chance(40))
      continue;
    const double factor = shrinks ? random_.oneOf({1e-44, 1e-44, 1e-24, 1e-24, 0.002, 0.002, 0.0})
                                  : random_.oneOf({1e4, 1e7, 1e24});
    mapElements(*constant, [&](double number) { return number * factor; });
  }
  return true;
}

/// One constant drowns every digit of what it is added to, and another takes it away again.
bool Editor::cancelConstants() {
  auto constants = floatLeaves(/*areInputs=*/false);
  if (constants.size() < 2)
    return false;
  std::swap(constants[0], random_.pick(constants));
  std::swap(constants[1], constants[random_.between(1, std::ssize(constants) - 1)]);
  const double large = 4 / epsilonOf(constants[0]->dtype);
  const double opposite = random_.chance(75) ? -large : large;
  // A guard may overlook a single element, all the more among zeros, where it looks like a mask.
  const size_t count = random_.chance(75) ? 1 : maxElements;
  if (random_.chance(60))
    fillFront(*constants[1], maxElements, 0);
  fillFront(*constants[0], count, large);
  fillFront(*constants[1], count, opposite);
  return true;
}

bool Editor::revealZeroSign() {
  const llvm::StringRef reader = subject_.guide.zeroSignReader();
  const Step& step = random_.chance(70) ? instance_.steps.back() : anyStep();
  if (reader.empty() || step.results.empty() || !isFloat(instance_.values[step.results.front()].dtype))
    return false;
  if (!llvm::all_of(instance_.steps,
                    [&](const Step& each) { return subject_.guide.definesZeroSign(each.op); }))
    return false;
  for (Datum* input : floatLeaves(/*areInputs=*/true))
    if (random_.chance(70))
      mapElements(*input, [&](double /*number*/) { return random_.chance(70) ? -0.0 : 0.0; });
  instance_.steps.push_back(blankStep(Name(reader), step.results.front(), instance_, subject_));
  return true;
}

} // namespace rulec::verify
