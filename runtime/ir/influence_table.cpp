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

/// Adding it rounds a number coarsely, as in `x + c - c`, or cancels its first digits.
bool isLargeSummand(const Value* summand) {
  if (summand && bitWidth(summand->type.dtype) < 32)
    return isConstantWith(summand, [](double c) { return std::abs(c) >= 16; });
  return isConstantWith(summand, [](double c) { return std::abs(c) >= 256; });
}

bool meetsLargeSummand(const Use& operand) {
  // A long sum is asked about each of its operands.
  constexpr size_t mostExamined = 8;
  const auto summands = operand.user()->operands();
  return llvm::any_of(summands.take_front(mostExamined),
                      [&](const Use& other) { return &other != &operand && isLargeSummand(other.value()); });
}

} // namespace

Influence sum(const Use& operand) {
  if (meetsLargeSummand(operand))
    return Influence::Jumps;
  const Value* other = otherOperand(operand);
  // Such a summand is there to keep a divisor from 0.
  if (isConstantWith(other, [](double c) { return c > 0; }))
    return Influence::CarriedWithoutZeroSign;
  return isConstantWith(other, [](double c) { return c < 0; }) ? Influence::Cancels : Influence::Carried;
}

Influence difference(const Use& operand) {
  return meetsLargeSummand(operand) ? Influence::Jumps : Influence::Cancels;
}

Influence product(const Use& operand) {
  return otherOperand(operand) == operand.value() ? Influence::CarriedWithoutZeroSign : Influence::Scales;
}

Influence power(const Use& operand) {
  // A negative base has only whole powers, and an integer one gives whole results.
  if (const Value* base = operand.user()->operand(0); operand.position() == 1)
    return isConstantWith(base, [](double x) { return x > 0; }) && isFloat(base->type.dtype)
               ? Influence::CarriedWithoutZeroSign
               : Influence::Jumps;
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
