#pragma once

#include "runtime/ir/model.h"

namespace rulec::onnx_format {

/// What ONNX's own checker, with strict shape inference, says of the model as it would be written.
llvm::Error checkModel(Model& model);
/// Likewise of a serialized model.
llvm::Error checkBytes(llvm::StringRef bytes);

} // namespace rulec::onnx_format
