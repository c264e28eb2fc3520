#include "runtime/engine/builtins/expanding.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/engine/builtins/lists.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {

std::optional<List<Value*>> expandOp(MatchContext& cx, List<Value*> results) {
  const Model& model = cx.model();
  const Node* node = results.empty() ? nullptr : results[0]->producer();
  if (!node || !node->isOp() || !llvm::equal(results.array(), llvm::make_pointer_range(node->results())) ||
      !bodies::hasBody(model, node->op()) || model.bodySets().front()->language != &model.dialect())
    return std::nullopt;
  return bodies::expandAtOwnOpset(cx, *node);
}

std::optional<Value*> expandValue(MatchContext& cx, Value* result) {
  const std::optional<List<Value*>> values = expandOp(cx, makeList(cx, {result}));
  return values ? at(*values, 0) : std::nullopt;
}

std::optional<List<Value*>> runGraph(MatchContext& cx, int64_t index, List<Value*> operands) {
  return cx.runGraph ? cx.runGraph(index, operands) : std::nullopt;
}

} // namespace rulec::builtins
