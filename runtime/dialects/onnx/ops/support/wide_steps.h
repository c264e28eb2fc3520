// Kernels take the steps of a reduction or a product in f64. Runtimes take them in f32, in an order of their
// own.
#pragma once

#include "runtime/dialects/onnx/evaluate/call.h"

namespace rulec::onnx_format {

/// Whether that may show in more than last digits, because steps in f32 cancel, overflow or vanish.
bool owesToWideSteps(const Kernel& kernel, const Call& call, const Tensor& result);

} // namespace rulec::onnx_format
