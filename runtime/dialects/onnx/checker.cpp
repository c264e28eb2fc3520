#include "runtime/dialects/onnx/checker.h"

#include "runtime/dialects/onnx/dialect/protos.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/support/error.h"

#include <onnx/checker.h>

namespace rulec::onnx_format {

llvm::Error checkModel(Model& model) {
  llvm::Expected<std::string> bytes = writeBytes(model);
  return bytes ? checkBytes(*bytes) : bytes.takeError();
}

llvm::Error checkBytes(llvm::StringRef bytes) {
  onnx::ModelProto proto;
  if (llvm::Error error = parseModel(bytes, proto))
    return error;
  try {
    onnx::checker::check_model(proto, /*full_check=*/true);
  } catch (const std::exception& exception) {
    return failure("{}", llvm::StringRef(exception.what()).trim());
  }
  return llvm::Error::success();
}

} // namespace rulec::onnx_format
