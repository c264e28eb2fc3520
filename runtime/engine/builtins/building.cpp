#include "runtime/engine/builtins/building.h"

#include "runtime/kernels/elements.h"

namespace rulec::builtins {
namespace {

bool isComputed(const Value& value) { return !value.producer()->isOp() && !value.producer()->isLive(); }

/// The tensor of a constant that a rule has just computed, which has yet to get its final dtype.
const Tensor* computedTensor(const Value* value) {
  return isComputed(*value) && value->properties.empty() ? value->constant : nullptr;
}

} // namespace

void addOperand(MatchContext& cx, NodeBuilder* builder, Value* value) {
  if (const Tensor* tensor = computedTensor(value))
    builder->addOperand(*tensor);
  else
    builder->addOperand(value == cx.gap() ? nullptr : value);
}

void setOperandArgument(MatchContext& cx, NodeBuilder* builder, Name name, Value* value) {
  if (const Tensor* tensor = computedTensor(value))
    setArgument(builder, name, ArgumentKind::Tensor, tensor);
  else if (value != cx.gap())
    builder->setArgument(name, value);
}

void forwardAttributes(NodeBuilder* builder, Attributes attributes) {
  for (const Attribute* attribute : attributes)
    builder->setArgument(attribute->name, attribute->kind, attribute->value);
}

std::optional<Value*> finishNode(MatchContext& cx, NodeBuilder* builder) {
  const Node* node = cx.stageNode(*builder, 1);
  return node ? std::optional(node->result()) : std::nullopt;
}

std::optional<List<Value*>> finishNodeWith(MatchContext& cx, NodeBuilder* builder, int64_t resultCount) {
  Node* node = resultCount > 0 ? cx.stageNode(*builder, resultCount) : nullptr;
  return node ? std::optional(resultsBetween(cx, node, 0, resultCount)) : std::nullopt;
}

std::optional<Value*> nothingFor(MatchContext& cx, Value* value) {
  if (value->useCount() > 0)
    return std::nullopt;
  // Nothing will read this node, so it never joins the graph.
  return cx.model().createOp(cx.graph(), Name(), nullptr, {}, {}, 1).result();
}

bool replace(MatchContext& cx, List<Node*> matched, List<Value*> olds, List<Value*> substitutes) {
  llvm::SmallVector<Value*> settled(substitutes.array());
  for (size_t i = 0; i < settled.size(); ++i) {
    const Value& substitute = *settled[i];
    const Tensor* tensor = isComputed(substitute) ? substitute.constant : nullptr;
    if (!tensor || !tensor->isLoose())
      continue;
    std::optional<Tensor> stored = kernels::storeAs(*tensor, olds[i]->type.dtype);
    if (!stored)
      return false;
    settled[i] = cx.stageConstant(std::move(*stored));
    settled[i]->properties = substitute.properties;
  }
  return cx.commit(matched.array(), olds.array(), settled);
}

} // namespace rulec::builtins
