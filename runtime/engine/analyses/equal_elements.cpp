#include "runtime/engine/analyses/equal_elements.h"

#include "runtime/ir/model.h"
#include "runtime/support/hashing.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {

void EqualElements::file(Value& value) {
  const Type& type = value.type;
  if (!type.hasElements || value.isOmitted || !value.producer()->isLive() ||
      llvm::is_contained(type.elements.array(), Dim()))
    return;
  // The lists are interned.
  const uint64_t key = hashWith(
      hashWith(static_cast<uint64_t>(type.dtype) << 8 | type.presumedAxes, type.shape.array().data()),
      type.elements.array().data());
  // If the next one was the earliest until now, all answers in this group rested on it.
  if (const Value* next = groups_.insert(value, key))
    watchers_.wake(*next->producer(), retries());
}

void EqualElements::unfile(const Value& value) {
  groups_.erase(value);
  watchers_.wake(*value.producer(), retries());
}

void EqualElements::update(const GraphChange& change) {
  if (!isBuilt_)
    return;
  for (const llvm::ArrayRef<Node*> nodes : {change.removed, change.moved})
    for (const Node* node : nodes)
      for (const Value& result : node->results())
        unfile(result);
  for (const Value* value : change.refined)
    unfile(*value);

  for (const llvm::ArrayRef<Node*> nodes : {change.added, change.moved})
    for (const Node* node : nodes)
      for (Value& result : node->results())
        file(result);
  for (Value* value : change.refined)
    file(*value);
}

Value* EqualElements::earlierThan(Value& value) {
  const Node& node = *value.producer();
  if (!node.isLive())
    return nullptr;
  if (!std::exchange(isBuilt_, true)) {
    for (const Graph* graph : node.graph()->model().graphs())
      walk(*graph, [&](const Node& each) {
        for (Value& result : each.results())
          file(result);
      });
  }
  watchers_.add(node, retries());
  const ValueGroups::Group group = groups_.groupOf(value);
  if (group.empty())
    return nullptr;
  Value* earliest = *llvm::find_if(group, [&](const Value* other) { return other->type == value.type; });
  watchers_.add(*earliest->producer(), retries());
  return earliest == &value ? nullptr : earliest;
}

} // namespace rulec
