#include "runtime/engine/builtins/sizes.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/ir/symbolic_elements.h"

namespace rulec::builtins {
namespace {

std::optional<Value*> unlessNull(Value* value) { return value ? std::optional(value) : std::nullopt; }

using Side = Holders::Among::Side;

Value* earliestHolder(MatchContext& cx, List<Dim> sizes, const Node& at, Holders::Among among) {
  return at.isLive() ? cx.analyses().get<Holders>().earliest(sizes.array(), at, among) : nullptr;
}

} // namespace

std::optional<List<Dim>> symbolicElements(MatchContext& cx, Value* value) {
  const auto elements = elementsOf(*value);
  return elements ? std::optional(List<Dim>::copy(cx.scratch(), *elements)) : std::nullopt;
}

std::optional<Value*> sameElementsAs(MatchContext& cx, Value* value) {
  return unlessNull(cx.analyses().get<EqualElements>().earlierThan(*value));
}

std::optional<Value*> holderOf(MatchContext& cx, List<Dim> sizes, Value* at) {
  return unlessNull(earliestHolder(cx, sizes, *at->producer(), {}));
}

Opt<Value*> inputWith(MatchContext& cx, List<Dim> sizes) {
  Value* input = earliestHolder(cx, sizes, cx.graph().outputs(), {Side::Results, pseudoOp(NodeKind::Input)});
  return input ? some(cx, input) : Opt<Value*>();
}

std::optional<Value*> operandWith(MatchContext& cx, List<Dim> sizes, Value* at, Name op) {
  return unlessNull(earliestHolder(cx, sizes, *at->producer(), {Side::Operands, op}));
}

} // namespace rulec::builtins
