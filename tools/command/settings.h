// `--set NAME=VALUE`
#pragma once

#include "compiler/compile.h"
#include "tools/command/options.h"

namespace rulec::command {

/// Fails for wrong usage. Of two values for one name, the later counts.
llvm::Expected<OptionSettings> parseSettings(const Options& options);
/// Likewise, and each must fit an option of one of the dialects.
llvm::Expected<OptionSettings> settingsFor(llvm::ArrayRef<CompiledRules> dialects, const Options& options);

} // namespace rulec::command
