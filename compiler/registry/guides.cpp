#include "compiler/registry/guides.h"

#include "runtime/formats/onnx/guide/guide.h"
#include "runtime/formats/onnx/onnx.h"

namespace rulec {

const OpGuide& guideFor(const Dialect& dialect) {
  static const OpGuide schemasOnly;
  return &dialect == &onnx_format::dialect() ? onnx_format::guide() : schemasOnly;
}

} // namespace rulec
