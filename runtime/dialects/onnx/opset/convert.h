#pragma once

#include "runtime/ir/model.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// Moves a model and its functions to another version of the default domain, so that it computes the same.
/// Fails with the first node that has no equal there, and the model is then of no use.
llvm::Error convertOpset(Model& model, int64_t opset);

} // namespace rulec::onnx_format
