// The dtype in which a tensor is stored when it becomes an operand.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// An operand of a node that is being built: a value, a tensor that has yet to become one, or neither.
struct PendingOperand {
  Value* value = nullptr;
  const Tensor* tensor = nullptr;
  /// Those that the tensor will have.
  List<const Attribute*> properties = {};
};

/// For the tensor at `position`; `Unknown` if the schema ties it to a dtype that is not known, or allows none
/// that suits it. `schema` may be null, and `resultDType` unknown.
DType chooseConstantDType(const OpSchema* schema, llvm::ArrayRef<PendingOperand> operands, size_t position,
                          DType resultDType);

} // namespace rulec
