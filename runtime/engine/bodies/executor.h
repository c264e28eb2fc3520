// Lets ONNX Runtime stand in for the runtime of any dialect.
#pragma once

#include "runtime/ir/executor.h"
#include "runtime/ir/op_body.h"

namespace rulec::bodies {

/// The dialect's own, or else one that translates each model for that of `onnx`.
llvm::Expected<const execute::Executor*> executorFor(const Dialect& dialect, const Dialect& onnx);

inline llvm::Expected<const execute::Executor*> executorFor(const Dialect& dialect) {
  return executorFor(dialect, dialectOfBodies());
}

/// This one does not make a program link ONNX. Null if the model has neither a runtime nor any body.
llvm::Expected<const execute::Executor*> executorFor(const Model& model);

} // namespace rulec::bodies
