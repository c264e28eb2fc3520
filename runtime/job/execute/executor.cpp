#include "compiler/execute/executor.h"

#include "compiler/execute/onnx_runtime.h"
#include "runtime/formats/onnx/onnx.h"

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
