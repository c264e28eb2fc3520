#include "tools/inspect/draft/region.h"

#include "compiler/source/diagnostics.h"
#include "runtime/io/printing/printer.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::draft {

llvm::Expected<const Value*> findValue(const Model& model, llvm::StringRef name) {
  const Value* byValue = nullptr;
  const Value* byNode = nullptr;
  std::vector<llvm::StringRef> known;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      if (!byNode && node.name == name && !node.results().empty())
        byNode = node.result();
      for (const Value& result : node.results()) {
        known.push_back(result.name);
        if (!byValue &&
            (result.name == name || (name.starts_with("`") && graph_text::spellValue(result) == name)))
          byValue = &result;
      }
    });
  if (byValue || byNode)
    return byValue ? byValue : byNode;
  const std::string hint = didYouMean(name, known);
  return failure("no value or node is called '{}'{}", name, hint.empty() ? "; --print shows them" : hint);
}

llvm::Expected<std::vector<const Node*>> opsBetween(llvm::ArrayRef<const Value*> starts,
                                                    llvm::ArrayRef<const Value*> ends) {
  const Graph& graph = *ends.front()->producer()->graph();
  llvm::DenseSet<const Value*> downstream(llvm::from_range, starts);
  std::vector<const Node*> candidates;
  for (const Node& node : graph.nodes()) {
    if (llvm::none_of(node.operands(), [&](const Use& use) { return downstream.contains(use.value()); }))
      continue;
    candidates.push_back(&node);
    downstream.insert_range(llvm::make_pointer_range(node.results()));
  }

  llvm::DenseSet<const Value*> needed(llvm::from_range, ends);
  std::vector<const Node*> ops;
  for (const Node* node : llvm::reverse(candidates)) {
    if (llvm::none_of(node->results(), [&](const Value& result) {
          return needed.contains(&result) && !llvm::is_contained(starts, &result);
        }))
      continue;
    ops.push_back(node);
    for (const Use& operand : node->operands())
      if (operand.value())
        needed.insert(operand.value());
  }
  std::ranges::reverse(ops);

  for (const Value* end : ends)
    if (!llvm::is_contained(ops, end->producer()))
      return failure("no ops of one graph lead from '{}' to '{}'", starts.front()->name, end->name);
  for (const Value* start : starts)
    if (!needed.contains(start))
      return failure("no ops of one graph lead from '{}' to '{}'", start->name, ends.front()->name);
  return ops;
}

} // namespace rulec::draft
