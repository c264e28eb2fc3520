#pragma once

#include "runtime/ir/schema.h"

namespace rulec::onnx_format {

/// Gives a parameter of `op` the default that ONNX's documentation states, if there is one.
void addDocumentedDefault(Parameter& parameter, llvm::StringRef op);

} // namespace rulec::onnx_format
