#pragma once

#include "tools/verify/guides/op_guide.h"

namespace rulec::onnx_format {

/// For ONNX, as ONNX Runtime runs it.
const OpGuide& guide();

} // namespace rulec::onnx_format
