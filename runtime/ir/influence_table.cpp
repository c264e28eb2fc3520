#include "runtime/ir/influence_table.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/stored_source.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec {
namespace {

std::string writtenIn(InfluenceTable::Letters letters, llvm::StringRef name) {
  if (letters == InfluenceTable::Letters::Camel)
    return llvm::convertToCamelFromSnakeCase(name, /*capitalizeFirst=*/true);
  return letters == InfluenceTable::Letters::Upper ? name.upper() : name.str();
}

} // namespace

InfluenceTable::InfluenceTable(llvm::ArrayRef<Spelling> spellings, llvm::ArrayRef<Row> rows) {
  arithmetic::forEachFunction([&](llvm::StringRef name, arithmetic::Rule rule) {
    for (const Spelling& spelling : spellings)
      functions_[Name(spelling.prefix.str() + writtenIn(spelling.letters, name)).id()] = rule;
  });
  for (const Row& row : rows)
    for (const llvm::StringRef op : llvm::split(row.ops, ' '))
      rules_[Name(op).id()] = row.rule;
}

Influence InfluenceTable::lookup(Name op, const Use& operand) const {
  if (const Rule rule = rules_.lookup(op.id()))
    return rule(operand);
  const arithmetic::Rule function = functions_.lookup(op.id());
  return function ? influence::onFunction(function, operand) : Influence::Carried;
}

namespace influence {

Influence onFunction(arithmetic::Rule function, const Use& operand) {
  // A long sum is asked about each of its operands.
  constexpr size_t mostExamined = 8;
  const auto operands = operand.user()->operands();
  llvm::SmallVector<const Tensor*, mostExamined> stored;
  for (const Use& other : operands.take_front(arithmetic::weighsStored(function) ? mostExamined : 0))
    if (&other != &operand && other.value())
      if (const Tensor* constant = sourceOf(*other.value()).constant)
        stored.push_back(constant);
  const Value* other = operands.size() == 2 ? operands[1 - operand.position()].value() : nullptr;
  return function({operand.position(), other ? other->constant : nullptr, stored, other == operand.value()});
}

Influence besideAttribute(llvm::StringRef name, arithmetic::Rule function, const Use& operand) {
  const Node& node = *operand.user();
  if (node.operands().size() > 1)
    return onFunction(function, operand);
  Arena arena;
  const auto number = readArgumentAs<double>(node, Name(name), ArgumentKind::Float, arena);
  const Influence influence = arithmetic::beside(number, function);
  // The signs of operands do not show that of an attribute.
  return number.value_or(-1) < 0 && influence != Influence::Unsigned ? either(influence, Influence::Cancels)
                                                                     : influence;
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
