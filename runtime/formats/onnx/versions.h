// ONNX's opsets and IR versions, and moving a model between them.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// The IR version that came with the newest opset in use, since runtimes refuse one newer than they know.
int64_t irVersionFor(const Opsets& opsets);

/// Fails unless rulec knows this version of the default domain.
llvm::Error checkOpsetExists(int64_t opset);

/// Replaces a model, as it was read, by what ONNX's own converter makes of it.
llvm::Error convertOpset(std::unique_ptr<Model>& model, int64_t opset);

} // namespace rulec::onnx_format
