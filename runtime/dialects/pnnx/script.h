// The `NAME_pnnx.py` that pnnx writes beside a model. It spells out the ops as they were, and reads their
// weights from the model's archive.
#pragma once

#include "runtime/io/files/transaction.h"
#include "runtime/support/limits.h"

namespace rulec::pnnx {

/// If a script reads the archive at `binPath`, gives it a copy of its own, so that the archive can be
/// replaced.
llvm::Error detachScript(llvm::StringRef binPath, const Limits& limits, Transaction& transaction);

} // namespace rulec::pnnx
