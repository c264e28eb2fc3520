#pragma once

#include "compiler/command/options.h"
#include "compiler/prepare/prepare.h"

namespace rulec::command {

/// From `--dim`, `--input-shape`, `--trust-shapes`, `--freeze` and `--opset`. Fails for wrong usage.
llvm::Expected<prepare::Preparation> parsePreparation(const Options& options);

} // namespace rulec::command
