#include "runtime/job/execute/executor.h"

#include "runtime/dialects/onnx/onnx.h"
#include "runtime/job/execute/onnx_runtime.h"

namespace rulec::execute {

std::vector<std::string> outputNamesOf(const Model& model) {
  std::vector<std::string> names;
  for (const Use& output : model.mainGraph().outputs().operands())
    names.push_back(output.value()->name.str());
  return names;
}

llvm::Expected<const Executor*> executorFor(const Dialect& dialect) {
  if (&dialect == &onnx_format::dialect())
    return onnxRuntime();
  return nullptr;
}

} // namespace rulec::execute
