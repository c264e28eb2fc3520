#include "runtime/ir/properties.h"

#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

const Attribute* findSet(const Value& value, Name name) {
  for (const Attribute* property : value.properties)
    if (property->name == name)
      return property;
  return nullptr;
}

const Parameter* findAmong(llvm::ArrayRef<Parameter> properties, Name name) {
  for (const Parameter& property : properties)
    if (property.name == name)
      return &property;
  return nullptr;
}

bool sameIfAny(ArgumentKind kind, std::optional<Word> a, std::optional<Word> b) {
  return a && b ? sameArgument(kind, *a, *b) : a == b;
}

const Model& modelOf(const Value& value) { return value.producer()->graph()->model(); }

} // namespace

const Parameter* findProperty(const Dialect& dialect, Name name) {
  return findAmong(dialect.valueProperties(), name);
}

const Parameter* findProperty(const Model& model, Name name) {
  const Parameter* property = findProperty(model.dialect(), name);
  return property ? property : findAmong(model.declaredProperties(), name);
}

bool sameDeclaration(const Parameter& a, const Parameter& b) {
  return a.name == b.name && a.kind == b.kind && a.enumeration == b.enumeration &&
         sameIfAny(a.kind, a.fixedDefault, b.fixedDefault);
}

bool setsProperty(const Value& value, Name name) { return findSet(value, name) != nullptr; }

bool setsDialectProperty(const Value& value) {
  return llvm::any_of(value.properties.array(), [&](const Attribute* property) {
    return findProperty(modelOf(value).dialect(), property->name) != nullptr;
  });
}

std::optional<Word> readProperty(const Value& value, Name name) {
  if (const Attribute* property = findSet(value, name))
    return property->value;
  const Graph* graph = value.producer()->graph();
  const Parameter* property = graph ? findProperty(graph->model(), name) : nullptr;
  return property ? property->fixedDefault : std::nullopt;
}

std::optional<Word> readUnlessDefault(const Value& value, const Parameter& property) {
  const Attribute* set = findSet(value, property.name);
  if (!set || sameIfAny(property.kind, set->value, property.fixedDefault))
    return std::nullopt;
  return set->value;
}

void setProperty(Value& value, Name name, ArgumentKind kind, Word word) {
  Arena& arena = value.producer()->graph()->model().arena();
  llvm::SmallVector<const Attribute*, 4> properties(value.properties.array());
  llvm::erase(properties, findSet(value, name));
  properties.push_back(new (arena.Allocate<Attribute>()) Attribute{name, kind, word});
  value.properties = List<const Attribute*>::copy(arena, properties);
}

void copyProperties(Value& value, const Value& original, llvm::ArrayRef<Parameter> properties) {
  for (const Parameter& property : properties)
    if (const std::optional<Word> word = readProperty(original, property.name))
      setProperty(value, property.name, property.kind, *word);
}

bool setsOnlyWhatItInherits(const Value& heir, const Value& old) {
  return llvm::all_of(heir.properties.array(), [&](const Attribute* property) {
    const std::optional<Word> inherited = readProperty(old, property->name);
    return inherited && sameArgument(property->kind, property->value, *inherited);
  });
}

bool sameProperties(const Value& a, const Value& b) {
  return a.properties.isSameAs(b.properties) ||
         (setsOnlyWhatItInherits(a, b) && setsOnlyWhatItInherits(b, a));
}

bool sameProperties(const Value& a, const Value& b, llvm::ArrayRef<Parameter> properties) {
  return a.properties.isSameAs(b.properties) || llvm::all_of(properties, [&](const Parameter& property) {
           return sameIfAny(property.kind, readUnlessDefault(a, property), readUnlessDefault(b, property));
         });
}

bool mayStandFor(const Value& substitute, const Value& old) {
  const Model& model = modelOf(old);
  const auto isKept = [&](const Parameter& property) {
    return !readUnlessDefault(old, property) || sameProperties(old, substitute, property);
  };
  return model.dialect().recordsAgree(old, substitute) &&
         (old.properties.empty() || llvm::all_of(model.declaredProperties(), isKept));
}

void inheritProperties(Value& heir, const Value& old) {
  if (heir.properties.empty()) {
    heir.properties = old.properties;
    return;
  }
  for (const Attribute* property : old.properties)
    if (!findSet(heir, property->name))
      setProperty(heir, property->name, property->kind, property->value);
}

} // namespace rulec
