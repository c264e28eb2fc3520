#include "runtime/ir/influence.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace rulec {
namespace {

/// The weakest influence that passes back at least the concerns that `passBack` does.
Influence covering(llvm::function_ref<Concerns(Concerns)> passBack) {
  using enum Influence;
  for (const Influence candidate :
       {Lost, Unsigned, Carried, Cancels, Subtracted, Divides, Logarithmic, Jumps, Periodic})
    if (llvm::all_of(llvm::seq_inclusive<Concerns>(concern::none, concern::all), [&](Concerns ofResults) {
          return (passBack(ofResults) & ~concernsOfOperand(candidate, ofResults)) == concern::none;
        }))
      return candidate;
  return ShowsBits;
}

} // namespace

Concerns concernsOfOperand(Influence influence, Concerns ofResults) {
  using namespace concern;
  switch (influence) {
  case Influence::Carried:
  case Influence::Scales:
    return ofResults;
  case Influence::Unsigned:
  case Influence::Relative:
    return ofResults & ~zeroSign;
  case Influence::Normalized:
  case Influence::NormalizedInGroups:
    return (ofResults & ~zeroSign) | spread;
  case Influence::Subtracted:
  case Influence::Centred:
    return concernsOfOperand(Influence::Cancels, ofResults) | spread;
  case Influence::Summed:
  case Influence::Rectified:
  case Influence::Cancels:
  case Influence::Picked:
    return (ofResults & zeroSign) != none ? ofResults | lastDigit : ofResults;
  case Influence::Divides:
    return ofResults | zeroSign;
  case Influence::Logarithmic:
    return concernsOfOperand(Influence::Cancels, ofResults) | zeroSign;
  case Influence::Jumps:
    return ofResults | lastDigit;
  case Influence::Periodic:
    return ofResults | lastDigit | angle;
  case Influence::Accumulated:
    return (ofResults & angle) != none ? ofResults | phase : ofResults;
  case Influence::ShowsBits:
    return ofResults | (all & ~phase);
  case Influence::Weighted:
  case Influence::Lost:
    break;
  }
  return ofResults & phase;
}

void SignOfResult::add(Influence influence, bool isConstant,
                       llvm::function_ref<bool()> isOperandNeverNegative) {
  using enum Influence;
  if (influence == Unsigned || influence == Rectified) {
    isUnsigned_ = true;
  } else if (llvm::is_contained({Carried, Summed, Scales, Divides}, influence)) {
    hasTerm_ = true;
    mayTurn_ = mayTurn_ || !isOperandNeverNegative();
  } else {
    // What a constant such as an exponent does shows in the influence of the other operands.
    mayTurn_ |= !isConstant;
  }
}

Influence chained(Influence inner, Influence outer) {
  return covering(
      [&](Concerns ofResults) { return concernsOfOperand(inner, concernsOfOperand(outer, ofResults)); });
}

Influence either(Influence a, Influence b) {
  return covering(
      [&](Concerns ofResults) { return concernsOfOperand(a, ofResults) | concernsOfOperand(b, ofResults); });
}

} // namespace rulec
