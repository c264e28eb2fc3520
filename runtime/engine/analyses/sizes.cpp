#include "runtime/engine/analyses/sizes.h"

#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

/// Bounds the work of a question, however many shapes share a size.
constexpr size_t maxHoldersPerSize = 32;

/// `a` must be visible in the graph of `b`, or the reverse.
bool precedes(const Value& a, const Value& b) {
  const Node& first = *a.producer();
  const Node& second = *b.producer();
  if (first.graph() == second.graph())
    return &first == &second ? a.position() < b.position() : first.isBefore(second);
  for (const Graph* graph = second.graph(); graph; graph = graph->parent())
    if (graph == first.graph())
      return true;
  return false;
}

bool existsAt(const Value& value, const Node& node) {
  return value.producer() != &node && precedes(value, *node.result());
}

bool isInMainGraph(const Graph& graph) {
  const Graph* outermost = &graph;
  while (outermost->parent())
    outermost = outermost->parent();
  return outermost == &graph.model().mainGraph();
}

} // namespace

Value* SizeTable::findEqual(Value& value) {
  const Type& type = value.type;
  const Node& node = *value.producer();
  if (!node.isLive() || !type.hasElements || llvm::is_contained(type.elements.array(), Dim()))
    return nullptr;
  Value*& other = byElements_[{node.graph(), static_cast<unsigned>(type.dtype), type.shape.array().data(),
                               type.elements.array().data()}];
  if (other && other != &value && other->producer()->isLive() && other->type == type) {
    const auto isReady = [&](const Use& use) {
      return !use.value() || use.value()->constant || existsAt(*use.value(), node);
    };
    bool canMoveUp = other->producer() != &node;
    forEachRead(*other->producer(), [&](const Use& use) { canMoveUp = canMoveUp && isReady(use); });
    if (canMoveUp || precedes(*other, value))
      return other;
    overtaken_.push_back(other->producer());
  }
  other = &value;
  return nullptr;
}

void SizeTable::addHolder(Value& value, const Graph* scope) {
  for (const Dim size : value.type.shape) {
    if (!size.isExpression())
      continue;
    auto& holders = holders_[{scope, size.id()}];
    llvm::erase_if(holders, [](const Value* holder) { return !holder->producer()->isLive(); });
    auto* twin = llvm::find_if(
        holders, [&](const Value* holder) { return holder->type.shape.isSameAs(value.type.shape); });
    if (twin == holders.end() ? holders.size() == maxHoldersPerSize : !precedes(value, **twin))
      continue;
    for (const Value* holder : holders)
      if (precedes(value, *holder))
        overtakeMeasurers(*holder);
    if (twin == holders.end())
      holders.push_back(&value);
    else
      *twin = &value;
  }
}

void SizeTable::overtakeMeasurers(const Value& holder) {
  for (const Use& use : holder.uses()) {
    Node& reader = *use.user();
    if (reader.results().empty() || !reader.result()->type.hasElements)
      continue;
    overtaken_.push_back(&reader);
    for (const Use& pick : reader.result()->uses())
      overtaken_.push_back(pick.user());
  }
}

Value* SizeTable::findHolder(llvm::ArrayRef<Dim> sizes, const Value& at) {
  const Node& node = *at.producer();
  const Dim* symbolic = llvm::find_if(sizes, [](Dim size) { return size.isExpression(); });
  if (!node.isLive() || symbolic == sizes.end() || llvm::is_contained(sizes, Dim()))
    return nullptr;

  const Graph& graph = *node.graph();
  if (!std::exchange(hasInputs_, true))
    for (Value* input : graph.model().mainGraph().inputs())
      addHolder(*input, nullptr);
  if (at.type.hasElements && node.operand(0))
    addHolder(*node.operand(0), &graph);

  Value* earliest = nullptr;
  const auto search = [&](const Graph* scope) {
    const auto found = holders_.find({scope, symbolic->id()});
    if (found == holders_.end())
      return;
    for (Value* holder : found->second) {
      const auto isHeld = [&](Dim size) { return llvm::is_contained(holder->type.shape.array(), size); };
      if (holder->producer()->isLive() && existsAt(*holder, node) && llvm::all_of(sizes, isHeld) &&
          (!earliest || precedes(*holder, *earliest)))
        earliest = holder;
    }
  };
  if (isInMainGraph(graph))
    search(nullptr);
  search(&graph);
  return earliest;
}

} // namespace rulec
