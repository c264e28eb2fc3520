#include "runtime/ir/op_body.h"

#include "runtime/ir/model.h"

namespace rulec {

void OpBodies::add(OpBody body) {
  const OpBody& added = all_.emplace_back(std::move(body));
  byOp_[added.op.id()].push_back(&added);
}

llvm::ArrayRef<const OpBody*> OpBodies::of(Name op) const {
  const auto found = byOp_.find(op.id());
  return found == byOp_.end() ? llvm::ArrayRef<const OpBody*>() : found->second;
}

bool inferByBody(const Node& node, llvm::MutableArrayRef<Type> types, TypeOfOperand typeOf) {
  for (const OpBodies* set : node.graph()->model().bodySets())
    for (const OpBody* body : set->of(node.op()))
      if (set->infer(*body, node, types, typeOf))
        return true;
  return false;
}

Influence influenceByBody(const Use& operand) {
  const Node& node = *operand.user();
  const Dialect& dialect = node.graph()->model().dialect();
  if (const OpBodies* set = node.schema ? node.schema->bodies : nullptr; set && set != dialect.bodies())
    if (const std::optional<Influence> traced = set->traceInfluence(operand))
      return *traced;
  return dialect.influenceOf(operand);
}

} // namespace rulec
