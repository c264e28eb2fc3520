#include "runtime/engine/rewrite/property_edits.h"

#include "runtime/engine/rewrite/persist.h"
#include "runtime/support/error.h"

namespace rulec {
namespace {

/// A copy to ask about, which is in no graph.
Value withProperties(Value value, List<const Attribute*> properties) {
  value.properties = properties;
  return value;
}

} // namespace

void PropertyEdits::clear() {
  requests_.clear();
  changes_.clear();
  otherProperties_.clear();
}

llvm::Error PropertyEdits::resolve() {
  for (const auto& [place, word] : requests_) {
    const auto [value, property] = place;
    const std::optional<Word> before = readProperty(*value, property->name);
    if (value->isOmitted || (before && sameArgument(property->kind, *before, word)))
      continue;
    const Word after = persist(property->kind, word, value->producer()->graph()->model());
    changes_.push_back({value, property, before, after});
    List<const Attribute*>& properties = otherProperties_.try_emplace(value, value->properties).first->second;
    Value edited = withProperties(*value, properties);
    setProperty(edited, property->name, property->kind, after);
    properties = edited.properties;
  }
  for (const auto& [value, properties] : otherProperties_)
    if (llvm::Error error = check(*value, withProperties(*value, properties)))
      return failure("the properties of {} cannot change: {}",
                     value->name.empty() ? "a matched value" : fmt::format("'{}'", value->name),
                     llvm::toString(std::move(error)));
  return llvm::Error::success();
}

llvm::Error PropertyEdits::check(const Value& before, const Value& after) const {
  const Graph& graph = *before.producer()->graph();
  const Dialect& dialect = graph.model().dialect();
  if (sameProperties(before, after, dialect.valueProperties()))
    return llvm::Error::success();
  const bool isInput = before.producer()->kind() == NodeKind::Input && dialect.isFedByCaller(before);
  if (&graph != &graph.model().mainGraph() && (isInput || before.isOutput()))
    return failure("the op that runs its subgraph relies on them");
  if (isInput && !mayChangeInterface_)
    return failure("it is an input, so the rule needs the line 'changes interface'");
  return dialect.checkPropertyChange(before, after);
}

void PropertyEdits::toggle() {
  for (auto& [value, properties] : otherProperties_)
    std::swap(value->properties, properties);
}

} // namespace rulec
