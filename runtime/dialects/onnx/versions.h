// ONNX's opsets and IR versions.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// The IR version that came with the newest opset in use, since runtimes refuse one newer than they know.
int64_t irVersionFor(const Opsets& opsets);

/// Fails unless rulec knows this version of the default domain.
llvm::Error checkOpsetExists(int64_t opset);

} // namespace rulec::onnx_format
