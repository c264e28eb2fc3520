// Runtimes compute on f16 and bf16 in f32, and some do not round between two ops. A fold must suit them all.
#pragma once

#include "runtime/dialects/onnx/ops/support/call.h"

namespace rulec::onnx_format {

/// Whether the node computes on narrow floats, rather than only moving or converting them.
bool roundsToNarrowFloat(const Node& node, const OpRecord& record);

/// Runs `kernel` in f32 and rounds once. Nothing if the digits that this drops could come to light.
MaybeTensor computeThroughF32(Kernel kernel, Call& call);

} // namespace rulec::onnx_format
