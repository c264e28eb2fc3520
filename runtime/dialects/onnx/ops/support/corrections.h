// What the checks before ONNX's inference, and the corrections after it, have in common.
#pragma once

#include "runtime/dialects/onnx/ops/support/site.h"

namespace rulec::onnx_format {

/// Fails if the integer argument is known, and lies outside.
llvm::Error checkBetween(Site& site, llvm::StringRef name, int64_t least, int64_t most = INT32_MAX);

/// These apply to all results.
void forgetSizesWhere(Site& site, llvm::function_ref<bool(size_t axis, Dim size)> isInDoubt);
void forgetSizes(Site& site);
void forgetShapes(Site& site);

/// Before opset 11 ONNX overlooks negative axes, which runtimes accept.
void correctOldAxes(Site& site);

} // namespace rulec::onnx_format
