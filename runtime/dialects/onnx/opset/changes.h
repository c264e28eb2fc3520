// How ONNX's ops have changed between opsets, where their schemas do not tell.
#pragma once

#include "runtime/dialects/onnx/opset/conversion.h"

namespace rulec::onnx_format {

/// Edits the node so that it means in the new opset what it did in the old, or refuses.
void applyChanges(Conversion& conversion);

/// Whether the node would mean the same at another opset, with its arguments as they are. False if in doubt.
bool meansTheSameAt(const Node& node, int64_t opset);

/// The part of that for Upsample and Resize.
void convertResize(Conversion& conversion);

} // namespace rulec::onnx_format
