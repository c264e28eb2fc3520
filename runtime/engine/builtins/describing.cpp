#include "runtime/engine/builtins/describing.h"

#include "runtime/engine/rewrite/persist.h"
#include "runtime/ir/arguments.h"
#include "runtime/kernels/elements.h"

namespace rulec::builtins {
namespace {

bool isBuilt(MatchContext& cx, const Value* value) {
  return value != cx.gap() && !value->producer()->isLive();
}

bool isPossible(List<Dim> shape) {
  return shape.size() <= maxRank &&
         llvm::none_of(shape.array(), [](Dim size) { return size.isNumber() && size.value() < 0; });
}

/// Stores numbers that have no dtype yet in the one that is stated.
bool settleDType(MatchContext& cx, Value& value, DType dtype) {
  if (value.producer()->isOp() || !value.constant || !value.constant->isLoose() || dtype == DType::Unknown)
    return true;
  std::optional<Tensor> stored = kernels::storeAs(*value.constant, dtype);
  if (!stored)
    return false;
  stored->setLoose(false);
  const List<const Attribute*> properties = value.properties;
  cx.model().reuseConstant(*value.producer(), cx.graph(), std::move(*stored));
  value.properties = properties;
  return true;
}

} // namespace

std::optional<const Type*> makeType(MatchContext& cx, DType dtype, List<Dim> shape) {
  if (!isPossible(shape))
    return std::nullopt;
  return new (cx.scratch().Allocate<Type>()) Type(Type::ranked(dtype, shape.array(), cx.dims()));
}

bool untyped::setProperty(MatchContext& cx, Value* value, bool mayEdit, Name name, Word word) {
  Model& model = cx.model();
  const Parameter* property = findProperty(model, name);
  if (!property || value == cx.gap())
    return false;
  // Or a value that was written and read again would seem to change once more.
  if (findProperty(model.dialect(), name))
    word = roundAttribute(property->kind, word, model, cx.scratch());
  if (isBuilt(cx, value)) {
    rulec::setProperty(*value, name, property->kind, persist(property->kind, word, model));
    return true;
  }
  if (!mayEdit)
    return false;
  // A loop may grow the list in place while the edit waits.
  if (isList(property->kind))
    word = toWord(List<Word>::copy(cx.scratch(), fromWord<List<Word>>(word).array()));
  cx.edits().add(*value, *property, word);
  return true;
}

bool takeProperties(MatchContext& cx, Value* value, bool mayEdit, Value* original) {
  if (value == cx.gap() || original == cx.gap())
    return false;
  if (value == original)
    return true;
  const Model& model = cx.model();
  Value taker = *value;
  copyProperties(taker, *original, model.declaredProperties());
  model.dialect().takeProperties(taker, *original);
  if (isBuilt(cx, value)) {
    value->properties = taker.properties;
    return true;
  }
  if (!mayEdit)
    return sameProperties(taker, *value);
  for (const Attribute* property : taker.properties)
    cx.edits().add(*value, *findProperty(model, property->name), property->value);
  return true;
}

bool setType(MatchContext& cx, Value* value, const Type* type) {
  Type stated = *type;
  stated.hasElements = false;
  if (!isBuilt(cx, value) || !settleDType(cx, *value, stated.dtype) ||
      provablyDiffer(value->type, stated, cx.dims()))
    return false;
  value->type = combine(value->type, stated, cx.dims());
  return true;
}

bool setShape(MatchContext& cx, Value* value, List<Dim> shape) {
  const std::optional<const Type*> type = makeType(cx, DType::Unknown, shape);
  return type && setType(cx, value, *type);
}

bool setDType(MatchContext& cx, Value* value, DType dtype) {
  const Type type = Type::unranked(dtype);
  return setType(cx, value, &type);
}

} // namespace rulec::builtins
