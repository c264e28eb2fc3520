#include "runtime/ir/influence_table.h"

#include "runtime/eval/reader.h"
#include "runtime/ir/arguments.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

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
  llvm::SmallVector<const Tensor*, mostExamined> others;
  for (const Use& other : operands.take_front(mostExamined))
    if (&other != &operand)
      others.push_back(other.value() ? other.value()->constant : nullptr);
  const bool isRepeated = operands.size() == 2 && operands[0].value() == operands[1].value();
  return function({operand.position(), others, isRepeated});
}

Influence besideAttribute(llvm::StringRef name, arithmetic::Rule function, const Use& operand) {
  const Node& node = *operand.user();
  if (node.operands().size() > 1)
    return onFunction(function, operand);
  Arena arena;
  return arithmetic::beside(readArgumentAs<double>(node, Name(name), ArgumentKind::Float, arena), function);
}

Influence weightedBy(const Tensor* weights) {
  if (!weights || weights->shape().empty() || !isFloat(weights->dtype()))
    return Influence::Weighted;
  // A permutation, a diagonal or a vector has no more nonzero elements than one axis is long, and a matrix of
  // 0, 1 and -1 only picks and adds. Trained weights are neither, which their first rows show.
  const int64_t longestAxis = *llvm::max_element(weights->shape());
  int64_t nonzeros = 0;
  bool hasOnlyUnits = true;
  const bool onlyPicks = eval::forEachBlock<double>(*weights, [&](llvm::ArrayRef<double> block) {
    for (const double weight : block) {
      nonzeros += weight != 0;
      hasOnlyUnits &= weight == 0 || std::abs(weight) == 1;
    }
    return hasOnlyUnits || nonzeros <= longestAxis;
  });
  return onlyPicks ? Influence::Picked : Influence::Weighted;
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
