#include "runtime/rewrite/offset_table.h"

#include "runtime/eval/reader.h"
#include "runtime/ir/influence.h"
#include "runtime/ir/model.h"

namespace rulec {
namespace {

/// Next to a spread of about 1, a variance taken as E[x²] - E[x]² keeps five digits of an f32 up to here.
constexpr double largestHarmlessOffset = 8;

/// Reads no further than it must, which in trained weights is one block.
bool hasOneSignAndExceeds(const Tensor& tensor, double magnitude) {
  double least = 0;
  double most = 0;
  const bool hasOneSign = eval::forEachBlock<double>(tensor, [&](llvm::ArrayRef<double> block) {
    least = std::min(least, *llvm::min_element(block));
    most = std::max(most, *llvm::max_element(block));
    return least == 0 || most == 0;
  });
  return hasOneSign && most - least > magnitude;
}

Influence influenceOn(const Node& node, const Use& operand) {
  return operand.value() ? node.graph()->model().dialect().influenceOf(operand) : Influence::Lost;
}

/// Weights of one sign average what they read. Those that are computed are taken to be trained.
bool averages(const Node& node) {
  return llvm::any_of(node.operands(), [&](const Use& operand) {
    const Tensor* weights =
        influenceOn(node, operand) == Influence::Weighted ? operand.value()->constant : nullptr;
    return weights && isFloat(weights->dtype()) && hasOneSignAndExceeds(*weights, 0);
  });
}

} // namespace

bool OffsetTable::mayHaveOffset(const Value& value) {
  llvm::SmallVector<const Node*> stack{value.producer()};
  while (!stack.empty()) {
    const Node& node = *stack.back();
    const size_t height = stack.size();
    if (!answers_.contains(&node)) {
      for (const Use& operand : node.operands())
        if (influenceOn(node, operand) != Influence::Lost && !answers_.contains(operand.value()->producer()))
          stack.push_back(operand.value()->producer());
      if (stack.size() > height)
        continue;
      const bool answer = passesOffset(node);
      answers_[&node] = answer;
    }
    stack.pop_back();
  }
  return answers_.at(value.producer());
}

bool OffsetTable::passesOffset(const Node& node) const {
  if (node.results().size() == 1 && node.result()->constant)
    return hasOneSignAndExceeds(*node.result()->constant, largestHarmlessOffset);
  bool isOpaque = !node.isOp();
  node.forEachSubgraph([&](const Graph&) { isOpaque = true; });
  if (isOpaque)
    return true;

  // One factor that lies around 0 puts the product there.
  std::optional<bool> inAllFactors;
  for (const Use& operand : node.operands()) {
    const Influence influence = influenceOn(node, operand);
    if (influence == Influence::Centred)
      return false;
    if (influence == Influence::Lost)
      continue;
    const bool hasOffset = answers_.at(operand.value()->producer());
    if (influence == Influence::Scales || influence == Influence::Divides) {
      if (!operand.value()->constant)
        inAllFactors = inAllFactors.value_or(true) && hasOffset;
    } else if (hasOffset && (influence != Influence::Weighted || averages(node))) {
      return true;
    }
  }
  return inAllFactors.value_or(false);
}

} // namespace rulec
