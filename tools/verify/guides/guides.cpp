#include "tools/verify/guides/guides.h"

#include "runtime/ir/dialect.h"
#include "tools/verify/guides/mnn/guide.h"
#include "tools/verify/guides/onnx/guide.h"
#include "tools/verify/guides/tflite/guide.h"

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
