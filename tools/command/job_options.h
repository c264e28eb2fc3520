#pragma once

#include "runtime/job/prepare/prepare.h"
#include "tools/command/options.h"

namespace rulec::command {

/// From `--dim`, `--input-shape`, `--trust-shapes`, `--freeze` and `--opset`. Fails for wrong usage.
llvm::Expected<prepare::Preparation> parsePreparation(const Options& options);

} // namespace rulec::command
