#include "compiler/registry/registry.h"

#include "compiler/graph_text/graph_format.h"
#include "runtime/formats/custom/custom.h"
#include "runtime/formats/mnn/mnn.h"
#include "runtime/formats/onnx/onnx.h"
#include "runtime/formats/pnnx/pnnx.h"
#include "runtime/formats/tflite/tflite.h"
#include "runtime/formats/webdnn/webdnn.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec {
namespace {

/// In alphabetical order.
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

} // namespace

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

llvm::ArrayRef<const Format*> modelFormats() {
  static const graph_text::GraphFormat graphFormat(dialects());
  static const Format* const all[] = {
      &onnx_format::binaryFormat(),
      &onnx_format::textFormat(),
      &tflite_format::format(tflite_format::Flavor::TFLite),
      &tflite_format::format(tflite_format::Flavor::Circle),
      &mnn_format::format(),
      &pnnx::format(),
      &graphFormat,
  };
  return all;
}

std::string modelExtensions() {
  return llvm::join(llvm::map_range(modelFormats(), std::mem_fn(&Format::extension)), ", ");
}

llvm::Expected<const Format*> findFormat(llvm::StringRef path) {
  for (const Format* format : modelFormats())
    if (path.ends_with_insensitive(format->extension()))
      return format;
  return failure("the name of a model file must end in one of {}", modelExtensions());
}

} // namespace rulec
