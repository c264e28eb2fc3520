#include "runtime/ir/call_convention.h"

#include "runtime/ir/dialect.h"
#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace rulec {

const CallConvention* conventionOf(const Model& model) {
  return dynamic_cast<const CallConvention*>(&model.dialect());
}

BodyArguments bodyArgumentsOf(const Node& node, Arena& arena) {
  BodyArguments arguments;
  llvm::append_range(arguments.operands, llvm::map_range(node.operands(), std::mem_fn(&Use::value)));
  llvm::append_range(arguments.attributes, node.attributes());
  if (const CallConvention* convention = conventionOf(node.graph()->model());
      convention && node.schema && !node.schema->isDeclared)
    convention->simplify(node, arguments, arena);
  return arguments;
}

std::optional<llvm::SmallVector<Value*>> tensorsReadBy(const Node& node) {
  const Model& model = node.graph()->model();
  const CallConvention* convention = conventionOf(model);
  llvm::SmallVector<Value*> tensors;
  auto pending = llvm::map_to_vector(llvm::reverse(node.operands()), std::mem_fn(&Use::value));
  for (size_t visited = 0; !pending.empty(); ++visited) {
    if (visited > model.limits.list)
      return std::nullopt;
    Value* value = pending.pop_back_val();
    if (const auto parts = convention && value ? convention->partsOf(*value) : std::nullopt)
      llvm::append_range(pending, llvm::reverse(*parts));
    else
      tensors.push_back(value);
  }
  return tensors;
}

} // namespace rulec
