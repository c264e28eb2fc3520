#include "runtime/engine/bodies/influence.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/ir/call_convention.h"
#include "runtime/ir/influence.h"

namespace rulec::bodies {

std::optional<std::vector<Influence>> traceInfluences(const Node& node) {
  MatchContext& cx = Workshop::open(node.graph()->model());
  const llvm::SmallVector<Value*> operands = imitateOperands(cx, node);
  const std::optional<List<Value*>> results = expand(cx, node, operands);
  if (!results)
    return std::nullopt;

  // Of a value on the results of the body.
  llvm::DenseMap<const Value*, Influence> influences;
  const auto of = [&](const Value* value) { return influences.lookup_or(value, Influence::Lost); };
  for (const Value* result : *results)
    influences[result] = Influence::Carried;
  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  const std::vector<Node*> steps = cx.stagedSubgraphs().connect(results->array());
  for (const Node* step : llvm::make_filter_range(
           llvm::reverse(steps), [](const Node* each) { return each->isOp() && !isImitation(*each); })) {
    Influence onward = Influence::Lost;
    for (const Value& result : step->results())
      onward = either(onward, of(&result));
    forEachRead(*step, [&](const Use& use) {
      // What a subgraph does with a value is not followed.
      const Influence own =
          step->hasSubgraphs() ? Influence::ShowsBits : cx.model().dialect().influenceOf(use);
      const Influence total = either(of(use.value()), chained(own, onward));
      influences[use.value()] = total;
    });
  }
  // A body need not see the operands as the node lists them.
  for (const auto [original, operand] :
       llvm::zip_equal(bodyArgumentsOf(node, cx.scratch()).operands, operands)) {
    const Influence total = either(of(original), of(operand));
    influences[original] = total;
  }
  std::vector<Influence> byOperand;
  for (const Use& use : node.operands())
    byOperand.push_back(of(use.value()));
  return byOperand;
}

} // namespace rulec::bodies
