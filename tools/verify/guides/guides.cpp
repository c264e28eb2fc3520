#include "compiler/registry/guides.h"

#include "runtime/formats/mnn/guide.h"
#include "runtime/formats/onnx/guide/guide.h"
#include "runtime/formats/tflite/guide.h"
#include "runtime/ir/dialect.h"

namespace rulec {

const OpGuide& guideFor(const Dialect& dialect) {
  static const OpGuide schemasOnly;
  if (dialect.name() == "onnx")
    return onnx_format::guide();
  if (dialect.name() == "mnn")
    return mnn_format::guide();
  return dialect.name() == "tflite" || dialect.name() == "circle" ? tflite_format::guide() : schemasOnly;
}

} // namespace rulec
