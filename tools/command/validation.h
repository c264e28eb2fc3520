// What `--compare` and `--apply` share: running models, and showing the outcome.
#pragma once

#include "runtime/job/validate/validate.h"
#include "tools/command/options.h"

namespace rulec::command {

/// From `--inputs` and `--tolerance`. It reports its own failure.
ExitStatus loadSettings(const Options& options, const Environment& environment, validate::Settings& settings);

/// The inputs, and the largest difference of each output.
void printComparison(const Environment& environment, const validate::Comparison& comparison);

/// Says what a user can do about a change that was not tested, if there is one.
void adviseOnGap(const Environment& environment, const validate::Comparison& comparison);

/// Checks what `job` has made of the model at `path`, as `format` writes it, and reports the first rewrite
/// that changes what it computes.
ExitStatus validateRewrites(Model& result, const Format& format, const validate::Job& job,
                            llvm::StringRef path, const Options& options, const Environment& environment);

} // namespace rulec::command
