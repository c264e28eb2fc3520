#include "compiler/execute/executor.h"

#include "compiler/execute/onnx_runtime.h"
#include "runtime/formats/onnx/onnx.h"

namespace rulec::execute {

llvm::Expected<const Executor*> executorFor(const Dialect& dialect) {
  if (&dialect == &onnx_format::dialect())
    return onnxRuntime();
  return nullptr;
}

} // namespace rulec::execute
