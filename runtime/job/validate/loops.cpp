#include "runtime/job/validate/loops.h"

#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

namespace rulec::validate {
namespace {

constexpr int64_t mostTurns = 10'000;

/// Looks the number of the turn up in a table that has no entry for a later one.
void guard(Graph& body) {
  Model& model = body.model();
  const Name gather("Gather");
  Node& table = model.createConstant(body, kernels::fromInts({mostTurns}, std::vector<int64_t>(mostTurns)));
  Node& lookup = model.createOp(body, gather, model.schemaFor(body, gather),
                                {table.result(), body.inputs().front()}, {}, 1);
  // The runtime's error names the node.
  lookup.name = model.save(fmt::format("a loop that takes more than {} turns", mostTurns));
  body.append(table);
  body.append(lookup);
  model.isModified = true;
}

} // namespace

void guardLoops(Model& model) {
  std::vector<Graph*> bodies;
  walk(model.mainGraph(), [&](Node& node) {
    if (node.op().str() == "Loop" && !node.operand(0))
      node.forEachSubgraph([&](Graph& body) { bodies.push_back(&body); });
  });
  for (Graph* body : bodies)
    if (!body->inputs().empty())
      guard(*body);
}

} // namespace rulec::validate
