#pragma once

#include "runtime/ir/model.h"

namespace rulec::onnx_format {

/// What ONNX's own checker, with strict shape inference, says of the model as it would be written.
llvm::Error checkModel(Model& model);

} // namespace rulec::onnx_format
