// Kernels take the steps of a reduction or a product in f64. Runtimes take them in f32, in an order of their
// own. That may show in more than last digits, where steps in f32 cancel, overflow or vanish.
#pragma once

#include "runtime/dialects/onnx/ops/support/call.h"

namespace rulec::onnx_format {

/// Whether an f32 holds the square, with room for a sum of many.
bool isSquareInRange(double number);

/// Each serves as `OpRecord::suitsF32Steps`.
bool sumsAreSafe(Kernel kernel, const Call& call, const Tensor& sums);
bool productsAreSafe(Kernel kernel, const Call& call, const Tensor& products);

} // namespace rulec::onnx_format
