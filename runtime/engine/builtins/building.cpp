#include "runtime/engine/builtins/building.h"

#include "runtime/kernels/elements.h"

namespace rulec::builtins {
namespace {

bool isComputed(const Value& value) { return !value.producer()->isOp() && !value.producer()->isLive(); }

/// The tensor of a constant that a rule has just computed, which has yet to get its final dtype.
const Tensor* computedTensor(const Value* value) {
  return value->constant && isComputed(*value) && value->properties.empty() ? value->constant : nullptr;
}

[[gnu::noinline]] Value* storeLike(MatchContext& cx, const Value& loose, const Value& old) {
  std::optional<Tensor> stored = kernels::storeAs(*loose.constant, old.type.dtype);
  if (!stored)
    return nullptr;
  Value* settled = cx.stageConstant(std::move(*stored));
  settled->properties = loose.properties;
  return settled;
}

/// Numbers that a rule has computed take the dtype of what they replace. Null if they do not fit it.
inline Value* settle(MatchContext& cx, Value& substitute, const Value& old) {
  const bool isLoose = substitute.constant && substitute.constant->isLoose() && isComputed(substitute);
  return isLoose ? storeLike(cx, substitute, old) : &substitute;
}

[[gnu::noinline]] bool replaceAll(MatchContext& cx, List<Node*> matched, List<Value*> olds,
                                  List<Value*> substitutes) {
  llvm::SmallVector<Value*> settled;
  for (size_t i = 0; i < substitutes.size(); ++i)
    if (!settled.emplace_back(settle(cx, *substitutes[i], *olds[i])))
      return false;
  return cx.commit(matched.array(), olds.array(), settled);
}

} // namespace

void addOperand(NodeBuilder* builder, Value* value) {
  if (const Tensor* tensor = computedTensor(value))
    builder->addOperand(*tensor);
  else
    builder->addOperand(value);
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
  if (olds.size() != 1)
    return replaceAll(cx, matched, olds, substitutes);
  Value* settled = settle(cx, *substitutes[0], *olds[0]);
  return settled && cx.commit(matched.array(), *olds[0], *settled);
}

} // namespace rulec::builtins
