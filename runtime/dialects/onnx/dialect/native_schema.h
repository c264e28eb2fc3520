// ONNX's own schemas. Few files should include this, since ONNX's headers are slow to compile.
#pragma once

#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/ir/schema.h"

#include <onnx/defs/schema.h>

namespace rulec::onnx_format {

/// What `OpSchema::native` points at.
struct NativeSchema {
  const OpRecord* record;
  onnx::InferenceFunction infer;
  /// Builds ONNX's schema again. Null unless that defines the op as a function of others.
  onnx::OpSchema (*definition)();
};

/// `native` as it stands. `completeSchema` adds what ONNX does not say.
OpSchema convertSchema(const onnx::OpSchema& native, Name name, Arena& arena);

} // namespace rulec::onnx_format
