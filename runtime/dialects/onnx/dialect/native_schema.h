// ONNX's own schemas. Few files should include this, since ONNX's headers are slow to compile.
#pragma once

#include "runtime/dialects/onnx/dialect/guards.h"
#include "runtime/dialects/onnx/dialect/shape_fixes.h"
#include "runtime/dialects/onnx/shapes/shapes.h"
#include "runtime/ir/schema.h"

#include <onnx/defs/schema.h>

namespace rulec::onnx_format {

/// What `OpSchema::native` points at.
struct NativeSchema {
  onnx::InferenceFunction infer;
  Guard guard;
  ShapeFixes fixes;
  /// Comes before all of the above.
  ShapeFunction symbolic;
  /// Builds ONNX's schema again. Null unless that defines the op as a function of others.
  onnx::OpSchema (*definition)();
};

/// `native` as it stands. `completeSchema` adds what ONNX does not say.
OpSchema convertSchema(const onnx::OpSchema& native, Name name, Arena& arena);

} // namespace rulec::onnx_format
