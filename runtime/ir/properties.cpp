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

} // namespace

const Parameter* findProperty(const Dialect& dialect, Name name) {
  for (const Parameter& property : dialect.valueProperties())
    if (property.name == name)
      return &property;
  return nullptr;
}

std::optional<Word> readProperty(const Value& value, Name name) {
  if (const Attribute* property = findSet(value, name))
    return property->value;
  const Graph* graph = value.producer()->graph();
  const Parameter* property = graph ? findProperty(graph->model().dialect(), name) : nullptr;
  return property ? property->fixedDefault : std::nullopt;
}

void setProperty(Value& value, Name name, ArgumentKind kind, Word word) {
  Arena& arena = value.producer()->graph()->model().arena();
  llvm::SmallVector<const Attribute*, 4> properties(value.properties.array());
  llvm::erase(properties, findSet(value, name));
  properties.push_back(new (arena.Allocate<Attribute>()) Attribute{name, kind, word});
  value.properties = List<const Attribute*>::copy(arena, properties);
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
