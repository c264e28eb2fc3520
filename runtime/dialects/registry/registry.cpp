#include "runtime/dialects/registry/registry.h"

#include "runtime/dialects/custom/custom.h"
#include "runtime/dialects/mnn/mnn.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/pnnx/pnnx.h"
#include "runtime/dialects/tflite/tflite.h"
#include "runtime/dialects/webdnn/webdnn.h"

namespace rulec {

llvm::ArrayRef<const Dialect*> dialects() {
  static const Dialect* const all[] = {
      &tflite_format::dialect(tflite_format::Flavor::Circle),
      &custom::dialect(),
      &mnn_format::dialect(),
      &onnx_format::dialect(),
      &pnnx::dialect(),
      &tflite_format::dialect(tflite_format::Flavor::TFLite),
      &webdnn::dialect(),
  };
  return all;
}

const Dialect* findDialect(llvm::StringRef name) {
  for (const Dialect* dialect : dialects())
    if (dialect->name() == name)
      return dialect;
  return nullptr;
}

std::vector<llvm::StringRef> dialectNames() {
  std::vector<llvm::StringRef> names;
  for (const Dialect* dialect : dialects())
    names.push_back(dialect->name());
  return names;
}

llvm::ArrayRef<const Format*> dialectFormats() {
  static const Format* const all[] = {
      &onnx_format::binaryFormat(),
      &onnx_format::textFormat(),
      &tflite_format::format(tflite_format::Flavor::TFLite),
      &tflite_format::format(tflite_format::Flavor::Circle),
      &mnn_format::format(),
      &pnnx::format(),
  };
  return all;
}

} // namespace rulec
