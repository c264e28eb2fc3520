// The steps that `after` is made of.
#pragma once

#include "runtime/engine/builtins/matching.h"

namespace rulec::builtins {

inline NodeBuilder* startNode(MatchContext& cx, Name op) { return cx.startNode(op); }

void addOperand(NodeBuilder* builder, Value* value);
inline void addTensorOperand(NodeBuilder* builder, const Tensor* tensor) { builder->addOperand(*tensor); }
inline void skipOperand(NodeBuilder* builder) { builder->addOperand(nullptr); }

template <typename T> void setArgument(NodeBuilder* builder, Name name, ArgumentKind kind, T value) {
  builder->setArgument(name, kind, toWord(value));
}
void setOperandArgument(MatchContext& cx, NodeBuilder* builder, Name name, Value* value);
void forwardAttributes(NodeBuilder* builder, Attributes attributes);

/// The dtype of a value that is being replaced, which may be unknown.
inline DType expectedDTypeOf(Value* value) { return value->type.dtype; }
inline void expectDType(NodeBuilder* builder, DType dtype) { builder->expectDType(dtype); }

std::optional<Value*> finishNode(MatchContext& cx, NodeBuilder* builder);
std::optional<List<Value*>> finishNodeWith(MatchContext& cx, NodeBuilder* builder, int64_t resultCount);

/// A loose tensor stays loose, and gets its dtype from the place where the constant is used.
inline Value* tensorToValue(MatchContext& cx, const Tensor* tensor) { return cx.stageConstant(*tensor); }

/// A substitute that just lets `value` go. Declines if anything reads it.
std::optional<Value*> nothingFor(MatchContext& cx, Value* value);

bool replace(MatchContext& cx, List<Node*> matched, List<Value*> olds, List<Value*> substitutes);

inline bool replaceInput(MatchContext& cx, List<Node*> matched, Value* input, Value* result) {
  return cx.commitInput(matched.array(), *input, *result);
}
inline bool replaceOutput(MatchContext& cx, List<Node*> matched, Value* old, Value* substitute) {
  return cx.commitOutput(matched.array(), *old, *substitute);
}

} // namespace rulec::builtins
