#include "runtime/ir/op_body.h"

#include "runtime/ir/influence.h"
#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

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
  const Model& model = node.graph()->model();
  return llvm::any_of(model.bodiesOf(node.op()), [&](const OpBody* body) {
    return model.bodySets().front()->infer(*body, node, types, typeOf);
  });
}

Influences::Influences(const Node& node) : dialect_(node.graph()->model().dialect()) {
  const auto givesBody = [&](const OpBodies* set) {
    return llvm::any_of(set->of(node.op()), [](const OpBody* body) { return !body->givesOnlyTypes; });
  };
  const llvm::ArrayRef<const OpBodies*> sets = node.graph()->model().declaredBodies();
  if (const auto* set = llvm::find_if(sets, givesBody); set != sets.end())
    traced_ = (*set)->traceInfluences(node).value_or(std::vector(node.operands().size(), Influence::Jumps));
}

Influence Influences::of(const Use& operand) const {
  return traced_.empty() ? dialect_.influenceOf(operand) : traced_[operand.position()];
}

} // namespace rulec
