#include "runtime/engine/bodies/influence.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/ir/influence.h"

namespace rulec::bodies {

std::optional<Influence> traceInfluence(const Use& operand) {
  const Node& node = *operand.user();
  MatchContext& cx = Workshop::open(node.graph()->model());
  const llvm::SmallVector<Value*> operands = imitateOperands(cx, node);
  const std::optional<List<Value*>> results = expand(cx, node, operands);
  if (!results)
    return std::nullopt;

  llvm::DenseMap<const Value*, Influence> reached{{operands[operand.position()], Influence::Carried}};
  const auto join = [](std::optional<Influence> known, Influence more) {
    return known ? either(*known, more) : more;
  };
  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  for (const Node* step : cx.stagedSubgraphs().connect(results->array())) {
    std::optional<Influence> onStep;
    forEachRead(*step, [&](const Use& use) {
      // What a subgraph does with a value is not followed.
      if (const auto found = reached.find(use.value()); found != reached.end())
        onStep = join(onStep,
                      chained(found->second, step->hasSubgraphs() ? Influence::ShowsBits
                                                                  : cx.model().dialect().influenceOf(use)));
    });
    for (const Value& result : step->results())
      if (onStep)
        reached[&result] = *onStep;
  }

  std::optional<Influence> total;
  for (const Value* result : *results)
    if (const auto found = reached.find(result); found != reached.end())
      total = join(total, found->second);
  return total.value_or(Influence::Lost);
}

} // namespace rulec::bodies
