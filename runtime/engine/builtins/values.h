// What a rule can ask about a value, a tensor or the model.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

inline std::optional<List<Dim>> shapeOfType(const Type* type) {
  return type->hasRank ? std::optional(type->shape) : std::nullopt;
}
inline std::optional<int64_t> rankOfType(const Type* type) {
  return type->hasRank ? std::optional<int64_t>(type->shape.size()) : std::nullopt;
}
inline std::optional<DType> dtypeOfType(const Type* type) {
  const bool isKnown = type->dtype != DType::Unknown && type->dtype != DType::Opaque;
  return isKnown ? std::optional(type->dtype) : std::nullopt;
}
std::optional<bool> equalTypes(MatchContext& cx, const Type* a, const Type* b);

inline const Type* unrankedType(MatchContext& cx, DType dtype) {
  return new (cx.scratch().Allocate<Type>()) Type(Type::unranked(dtype));
}
inline const Type* typeOf(Value* value) { return &value->type; }
inline std::optional<List<Dim>> shapeOf(Value* value) { return shapeOfType(&value->type); }
inline std::optional<List<Dim>> fixedShapeOf(MatchContext& cx, Value* value) {
  return value->type.hasRank ? std::optional(fixedShape(value->type, cx.dims())) : std::nullopt;
}
inline std::optional<int64_t> rankOf(Value* value) { return rankOfType(&value->type); }
inline std::optional<DType> dtypeOf(Value* value) { return dtypeOfType(&value->type); }
inline int64_t useCountOf(Value* value) { return static_cast<int64_t>(value->useCount()); }
inline bool equalValues(Value* a, Value* b) { return sameValue(a, b); }
inline bool isInput(Value* value) { return value->producer()->kind() == NodeKind::Input; }
inline bool isOutput(Value* value) { return value->isOutput(); }
inline bool hasDefault(Value* value) { return value->producer()->inputDefault() != nullptr; }
inline bool isConstant(Value* value) { return value->constant != nullptr; }
inline std::optional<const Tensor*> constantOf(Value* value) {
  return value->constant ? std::optional(value->constant) : std::nullopt;
}

/// Both are empty where the model has no name.
Text nameOfValue(MatchContext& cx, Value* value);
Text nameOfProducer(MatchContext& cx, Value* value);

template <typename Result> std::optional<Result> property(Value* value, Name name) {
  const std::optional<Word> word = readProperty(*value, name);
  return word ? std::optional(fromWord<Result>(*word)) : std::nullopt;
}

List<Dim> shapeOfTensor(MatchContext& cx, const Tensor* tensor);
inline int64_t rankOfTensor(const Tensor* tensor) { return static_cast<int64_t>(tensor->rank()); }
inline DType dtypeOfTensor(const Tensor* tensor) { return tensor->dtype(); }
inline bool sameTensor(const Tensor* a, const Tensor* b) { return *a == *b; }
/// The slice at `index` of an axis, which is dropped.
std::optional<const Tensor*> indexAxis(MatchContext& cx, const Tensor* tensor, int64_t axis, int64_t index);
inline std::optional<const Tensor*> tensorAt(MatchContext& cx, const Tensor* tensor, int64_t index) {
  return indexAxis(cx, tensor, 0, index);
}
std::optional<const Tensor*> concatFirstAxis(MatchContext& cx, List<const Tensor*> tensors);

inline std::optional<int64_t> opsetOf(MatchContext& cx) { return cx.graph().opsets().versionOf(Name()); }

template <typename Result> std::optional<Result> option(MatchContext& cx, Name name) {
  const auto found = cx.options.words.find(name.id());
  return found == cx.options.words.end() ? std::nullopt : std::optional(fromWord<Result>(found->second));
}

int64_t originalBytes(MatchContext& cx);
int64_t addedBytes(MatchContext& cx);

bool reachesJump(MatchContext& cx, Value* value);
bool zeroSignCounts(MatchContext& cx, Value* value);
/// The guard that `changes rounding` brings: no jump lies behind the match, or inside it.
bool mayChangeRounding(MatchContext& cx, List<Node*> matched, List<Value*> replaced);
bool mayHaveOffset(MatchContext& cx, Value* value);

/// Whether the ops that give these values may do more than that.
bool haveEffects(List<Value*> values);
bool hasEffects(Value* value);

/// What values hold, if their ops read only constants and the dialect can compute them, to the bit where a
/// result reaches a jump.
std::optional<List<const Tensor*>> evaluateValues(MatchContext& cx, List<Value*> values);
std::optional<const Tensor*> evaluateValue(MatchContext& cx, Value* value);

/// The same results of the earliest node that is sure to compute the same.
std::optional<List<Value*>> duplicatesOf(MatchContext& cx, List<Value*> values);
std::optional<Value*> duplicateOf(MatchContext& cx, Value* value);

} // namespace rulec::builtins
