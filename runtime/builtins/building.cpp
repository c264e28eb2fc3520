#include "runtime/builtins/building.h"

#include "runtime/eval/elements.h"

namespace rulec::builtins {
namespace {

/// The tensor of a constant that a rule has just computed, which has yet to get its final dtype.
const Tensor* computedTensor(const Value* value) {
  return value->constant && !value->producer()->isLive() && !value->producer()->isOp() ? value->constant
                                                                                       : nullptr;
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

bool replace(MatchContext& cx, List<Node*> matched, List<Value*> olds, List<Value*> substitutes) {
  llvm::SmallVector<Value*> settled(substitutes.array());
  for (size_t i = 0; i < settled.size(); ++i) {
    const Tensor* tensor = computedTensor(settled[i]);
    if (!tensor || !tensor->isLoose())
      continue;
    std::optional<Tensor> stored = eval::storeAs(*tensor, olds[i]->type.dtype);
    if (!stored)
      return false;
    settled[i] = cx.stageConstant(std::move(*stored));
  }
  return cx.commit(matched.array(), olds.array(), settled);
}

} // namespace rulec::builtins
