#include "runtime/engine/builtins/sizes.h"

#include "runtime/engine/analyses/sizes.h"
#include "runtime/ir/symbolic_elements.h"

namespace rulec::builtins {
namespace {

std::optional<Value*> unlessNull(Value* value) { return value ? std::optional(value) : std::nullopt; }

} // namespace

std::optional<List<Dim>> symbolicElements(MatchContext& cx, Value* value) {
  const auto elements = elementsOf(*value);
  return elements ? std::optional(List<Dim>::copy(cx.scratch(), *elements)) : std::nullopt;
}

std::optional<Value*> sameElementsAs(MatchContext& cx, Value* value) {
  return unlessNull(cx.sizes().findEqual(*value));
}

std::optional<Value*> holderOf(MatchContext& cx, List<Dim> sizes, Value* at) {
  return unlessNull(cx.sizes().findHolder(sizes.array(), *at));
}

} // namespace rulec::builtins
