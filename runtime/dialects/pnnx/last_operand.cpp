#include "runtime/dialects/pnnx/last_operand.h"

#include "runtime/dialects/pnnx/op_table.h"
#include "runtime/ir/arguments.h"
#include "runtime/support/error.h"

namespace rulec::pnnx {

llvm::StringRef keyOfLastOperand(const Node& node) {
  if (node.schema)
    for (const Parameter& parameter : node.schema->parameters)
      if (parameter.standIn.str().starts_with(lastOperandFlag) && isComputed(node, parameter))
        return parameter.name.str();
  return "";
}

llvm::Error checkLastOperand(const Node& node) {
  const llvm::StringRef key = keyOfLastOperand(node);
  if (key.empty())
    return llvm::Error::success();
  const Value* last = node.operands().empty() ? nullptr : node.operands().back().value();
  if (last && !isFloat(last->type.dtype) && last->type.shape.empty() &&
      (!last->producer()->isOp() || last->producer()->isLive() ||
       last->producer()->op().str() == "pnnx.Expression"))
    return llvm::Error::success();
  return failure("the last operand of {} must give its '{}'", node.op(), key);
}

} // namespace rulec::pnnx
