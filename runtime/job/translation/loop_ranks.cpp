#include "runtime/job/translation/loop_ranks.h"

#include "runtime/ir/inference.h"

namespace rulec::translation {
namespace {

/// An input of a body, and what the body gives for it in the next turn.
using Carried = std::pair<const Value*, const Value*>;

/// A Loop's operands and its body's inputs start with a count and a condition, and the body's outputs with
/// the latter.
void assumeRanks(const Node& loop, const Graph& body, std::vector<Carried>& assumed) {
  for (const auto [first, input, next] :
       llvm::zip(llvm::drop_begin(loop.operands(), 2), llvm::drop_begin(body.inputs(), 2),
                 llvm::drop_begin(body.outputs().operands()))) {
    const Type& type = first.value()->type;
    if (input->type.hasRank || !type.hasRank)
      continue;
    input->type = Type::ranked(type.dtype, llvm::SmallVector<Dim>(type.shape.size()), body.model().dims());
    assumed.emplace_back(input, next.value());
  }
}

} // namespace

bool inferWithSteadyRanks(Model& model) {
  // Each round reaches the loops that lie within, or behind, those of the last.
  constexpr int mostRounds = 16;
  std::vector<Carried> assumed;
  for (int round = 0; round < mostRounds; ++round) {
    const size_t count = assumed.size();
    walk(model.mainGraph(), [&](const Node& node) {
      if (node.op().str() == "Loop" && node.operands().size() > 2)
        node.forEachSubgraph([&](const Graph& body) { assumeRanks(node, body, assumed); });
    });
    if (assumed.size() == count)
      break;
    inferTypes(model);
  }
  return llvm::all_of(assumed, [](const Carried& each) {
    return each.second->type.hasRank && each.second->type.shape.size() == each.first->type.shape.size();
  });
}

} // namespace rulec::translation
