#pragma once

#include "runtime/ir/model.h"

namespace rulec::onnx_format {

/// Brings a model into the form that ONNX demands and the IR does not, without changing what it computes:
/// outputs that their own graphs define, names, and imports. Fails if ONNX cannot express the model.
llvm::Error prepareForWriting(Model& model);

} // namespace rulec::onnx_format
