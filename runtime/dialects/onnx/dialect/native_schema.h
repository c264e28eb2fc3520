// ONNX's own schemas. Few files should include this, since ONNX's headers are slow to compile.
#pragma once

#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/ir/schema.h"

#include <onnx/defs/schema.h>

#include <mutex>

namespace rulec::onnx_format {

/// What `OpSchema::native` points at.
class NativeSchema {
public:
  const OpRecord* record = nullptr;
  /// Makes ONNX's schema, which is slow.
  onnx::OpSchema (*build)() = nullptr;
  /// That schema defines the op as a function of others.
  bool isFunction = false;

  const onnx::InferenceFunction& inferenceFunction() const {
    std::call_once(hasInfer_, [&] { infer_ = build().GetTypeAndShapeInferenceFunction(); });
    return infer_;
  }

private:
  mutable std::once_flag hasInfer_;
  mutable onnx::InferenceFunction infer_;
};

} // namespace rulec::onnx_format
