// How ONNX's ops have changed between opsets, where their schemas do not tell.
#pragma once

#include "runtime/dialects/onnx/opset/conversion.h"

namespace rulec::onnx_format {

/// Edits the node so that it means in the new opset what it did in the old, or refuses.
void applyChanges(Conversion& conversion);

/// The part of that for Upsample and Resize.
void convertResize(Conversion& conversion);

} // namespace rulec::onnx_format
