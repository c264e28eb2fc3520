#include "runtime/engine/analyses/signs.h"

#include "runtime/ir/functions.h"
#include "runtime/ir/influence.h"
#include "runtime/kernels/reader.h"

namespace rulec {
namespace {

constexpr int deepest = 16;

bool hasNoNegatives(const Tensor& tensor) {
  return kernels::everyElement(tensor, [](double element) { return element >= 0; });
}

} // namespace

bool Signs::isNeverNegative(const Value& value, int depth) {
  if (const auto known = answers_.find(&value); known != answers_.end())
    return known->second;
  const bool answer = value.constant ? hasNoNegatives(*value.constant)
                                     : depth < deepest && followsFromOperands(*value.producer(), depth);
  value.producer()->pin();
  return answers_[&value] = answer;
}

bool Signs::followsFromOperands(const Node& node, int depth) {
  // An op that is not known is taken to carry its operands, but it may negate them.
  if (!node.schema || node.schema->isDeclared || node.hasSubgraphs() || calleeOf(node))
    return false;
  SignOfResult sign;
  for (const Use& operand : node.operands())
    if (const Value* value = operand.value(); value && mayBeFloat(value->type.dtype))
      sign.add(node.graph()->model().dialect().influenceOf(operand), value->constant != nullptr,
               [&] { return isNeverNegative(*value, depth + 1); });
  return sign.isNeverNegative();
}

} // namespace rulec
