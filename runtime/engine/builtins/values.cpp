#include "runtime/engine/builtins/values.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/engine/bodies/evaluate.h"
#include "runtime/engine/bodies/expander.h"
#include "runtime/engine/builtins/dims.h"
#include "runtime/engine/builtins/lists.h"
#include "runtime/engine/builtins/tensors.h"
#include "runtime/ir/effects.h"
#include "runtime/ir/influence.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

/// As far as inference knows it.
size_t bytesOf(const Value& value) {
  Tensor::Shape shape;
  for (const Dim size : value.type.shape)
    shape.push_back(size.isNumber() ? size.value() : 0);
  return Tensor::byteSize(value.type.dtype, shape).value_or(0);
}

std::optional<std::vector<Tensor>> evaluateNode(MatchContext& cx, const Node& node) {
  const bool readsOnlyConstants =
      llvm::all_of(node.operands(), [](const Use& use) { return !use.value() || use.value()->constant; });
  if (!node.isOp() || !node.schema || !node.schema->isDeterministic || !readsOnlyConstants)
    return std::nullopt;
  if (!llvm::all_of(node.results(), [&](const Value& y) { return cx.admits(&Limits::tensor, bytesOf(y)); }))
    return std::nullopt;
  const auto lastDigitsCount = [&] {
    return llvm::any_of(node.results(),
                        [&](const Value& result) { return cx.analyses().get<Jumps>().reachesJump(result); });
  };
  const Dialect& dialect = cx.model().dialect();
  if (!dialect.hasKernelFor(node) && bodies::hasBody(cx.model(), node.op())) {
    std::optional<bodies::Evaluation> evaluation = bodies::evaluate(node, cx.roomForTensor());
    if (!evaluation || (!evaluation->isExact && lastDigitsCount()))
      return std::nullopt;
    return std::move(evaluation->results);
  }
  if (!dialect.evaluatesExactly(node) && lastDigitsCount())
    return std::nullopt;
  auto results = dialect.evaluate(node, cx.roomForTensor());
  if (results && results->size() != node.results().size())
    return std::nullopt;
  return results;
}

} // namespace

std::optional<bool> equalTypes(MatchContext& cx, const Type* a, const Type* b) {
  if (a->dtype == DType::Unknown || b->dtype == DType::Unknown)
    return std::nullopt;
  if (a->dtype != b->dtype)
    return false;
  return a->hasRank && b->hasRank ? equalShapes(cx, a->shape, b->shape) : std::nullopt;
}

Text nameOfValue(MatchContext& cx, Value* value) {
  return Text::copy(cx.scratch(), cx.analyses().get<ValueNames>().of(*value));
}

Text nameOfProducer(MatchContext& cx, Value* value) {
  return Text::copy(cx.scratch(), value->producer()->name);
}

List<Dim> shapeOfTensor(MatchContext& cx, const Tensor* tensor) {
  return List<Dim>::generate(cx.scratch(), tensor->rank(),
                             [&](size_t i) { return Dim::number(tensor->shape()[i]); });
}

std::optional<const Tensor*> indexAxis(MatchContext& cx, const Tensor* tensor, int64_t axis, int64_t index) {
  const std::optional<const Tensor*> part =
      axis < 0 ? std::nullopt : takeTensor(cx, tensor, makeList(cx, {index}), axis);
  if (!part)
    return std::nullopt;
  Tensor::Shape shape(tensor->shape());
  shape.erase(shape.begin() + axis);
  return cx.keep((*part)->withShape(shape));
}

std::optional<const Tensor*> concatFirstAxis(MatchContext& cx, List<const Tensor*> tensors) {
  return concatTensors(cx, tensors, 0);
}

int64_t originalBytes(MatchContext& cx) { return cx.analyses().get<StoredBytes>().original(cx.model()); }

int64_t addedBytes(MatchContext& cx) { return cx.analyses().get<StoredBytes>().added(); }

bool reachesJump(MatchContext& cx, Value* value) { return cx.analyses().get<Jumps>().reachesJump(*value); }

bool zeroSignCounts(MatchContext& cx, Value* value) {
  return cx.analyses().get<Jumps>().zeroSignCounts(*value);
}

bool mayChangeRounding(MatchContext& cx, List<Node*> matched, List<Value*> replaced) {
  const auto jumpsOnMatchedFloat = [&](const Node& node) {
    const Influences influences(node);
    return llvm::any_of(node.operands(), [&](const Use& operand) {
      const Value* value = operand.value();
      return value && isFloat(value->type.dtype) && !value->constant &&
             llvm::is_contained({Influence::Jumps, Influence::ShowsBits}, influences.of(operand)) &&
             llvm::is_contained(matched, value->producer());
    });
  };
  return llvm::none_of(replaced, [&](Value* value) { return reachesJump(cx, value); }) &&
         llvm::none_of(matched, [&](Node* node) { return node && jumpsOnMatchedFloat(*node); });
}

bool mayHaveOffset(MatchContext& cx, Value* value) {
  return cx.analyses().get<Offsets>().mayHaveOffset(*value);
}

bool hasEffects(Value* value) { return mayHaveEffects(*value->producer()); }

bool haveEffects(List<Value*> values) {
  // The results of one op come in a row, and one answer serves them all.
  const Node* asked = nullptr;
  return llvm::any_of(values.array(), [&](Value* value) {
    return std::exchange(asked, value->producer()) != value->producer() && hasEffects(value);
  });
}

std::optional<List<const Tensor*>> evaluateValues(MatchContext& cx, List<Value*> values) {
  llvm::SmallVector<const Tensor*> tensors;
  const Node* evaluated = nullptr;
  std::optional<std::vector<Tensor>> results;
  for (const Value* value : values) {
    if (value->constant) {
      tensors.push_back(value->constant);
      continue;
    }
    if (value == cx.gap())
      return std::nullopt;
    if (std::exchange(evaluated, value->producer()) != value->producer())
      results = evaluateNode(cx, *evaluated);
    if (!results)
      return std::nullopt;
    tensors.push_back(cx.keep((*results)[value->position()]));
  }
  return List<const Tensor*>::copy(cx.scratch(), tensors);
}

std::optional<const Tensor*> evaluateValue(MatchContext& cx, Value* value) {
  const std::optional<List<const Tensor*>> tensors = evaluateValues(cx, makeList(cx, {value}));
  return tensors ? at(*tensors, 0) : std::nullopt;
}

std::optional<List<Value*>> duplicatesOf(MatchContext& cx, List<Value*> values) {
  llvm::SmallVector<Value*> duplicates;
  const Node* original = nullptr;
  const Node* duplicate = nullptr;
  for (Value* value : values) {
    if (value == cx.gap() || !value->producer()->isLive())
      return std::nullopt;
    if (std::exchange(original, value->producer()) != value->producer())
      duplicate = cx.analyses().get<Duplicates>().earlierThan(*value->producer());
    if (!duplicate)
      return std::nullopt;
    duplicates.push_back(duplicate->result(value->position()));
  }
  return List<Value*>::copy(cx.scratch(), duplicates);
}

std::optional<Value*> duplicateOf(MatchContext& cx, Value* value) {
  const std::optional<List<Value*>> duplicates = duplicatesOf(cx, makeList(cx, {value}));
  return duplicates ? at(*duplicates, 0) : std::nullopt;
}

} // namespace rulec::builtins
