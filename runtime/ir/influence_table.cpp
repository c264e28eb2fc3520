#include "runtime/ir/influence_table.h"

#include "runtime/eval/reader.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rulec {

InfluenceTable::InfluenceTable(llvm::ArrayRef<Row> rows) {
  for (const Row& row : rows)
    for (const llvm::StringRef op : llvm::split(row.ops, ' '))
      rules_[Name(op).id()] = row.rule;
}

namespace influence {
namespace {

/// Null unless the op has two.
const Value* otherOperand(const Use& operand) {
  const Node& node = *operand.user();
  return node.operands().size() == 2 ? node.operand(1 - operand.position()) : nullptr;
}

/// False for a constant that is too large to be read for this.
bool isConstantWith(const Value* value, bool (*holds)(double)) {
  const Tensor* tensor = value ? value->constant : nullptr;
  return tensor && tensor->elementCount() <= eval::blockSize &&
         eval::forEachBlock<double>(*tensor,
                                    [&](llvm::ArrayRef<double> block) { return llvm::all_of(block, holds); });
}

/// Adding it leaves a number few or none of its digits after the point.
bool roundsWhatItMeets(const Value* summand) {
  if (summand && bitWidth(summand->type.dtype) < 32)
    return isConstantWith(summand, [](double c) { return std::abs(c) >= 0x1p7; });
  return isConstantWith(summand, [](double c) { return std::abs(c) >= 0x1p12; });
}

} // namespace

Influence sum(const Use& operand) {
  const Value* other = otherOperand(operand);
  // `x + c - c` is a way to round.
  if (roundsWhatItMeets(other) &&
      llvm::any_of(operand.value()->producer()->operands(),
                   [](const Use& earlier) { return roundsWhatItMeets(earlier.value()); }))
    return Influence::Jumps;
  return isConstantWith(other, [](double c) { return c != 0; }) ? Influence::CarriedWithoutZeroSign
                                                                : Influence::Carried;
}

Influence product(const Use& operand) {
  return otherOperand(operand) == operand.value() ? Influence::CarriedWithoutZeroSign : Influence::Scales;
}

Influence power(const Use& operand) {
  if (operand.position() == 1)
    return Influence::CarriedWithoutZeroSign;
  const Value* exponent = otherOperand(operand);
  if (isConstantWith(exponent, [](double n) { return std::abs(std::fmod(n, 2)) != 1; }))
    return Influence::CarriedWithoutZeroSign;
  return isConstantWith(exponent, [](double n) { return n > 0; }) ? Influence::Carried : Influence::Divides;
}

Influence conversion(const Use& operand) {
  const Node& node = *operand.user();
  if (operand.position() > 0 || node.results().empty())
    return Influence::Lost;
  const DType target = node.result()->type.dtype;
  return isFloat(target) && bitWidth(target) >= 16 ? Influence::Carried : Influence::Jumps;
}

} // namespace influence
} // namespace rulec
