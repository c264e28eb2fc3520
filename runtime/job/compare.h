// Running two models side by side: on its own, and what the validation of a job shares with that.
#pragma once

#include "runtime/job/message.h"
#include "runtime/job/options.h"
#include "runtime/job/source.h"
#include "runtime/job/validate/compare.h"

namespace rulec::job {

/// Of the options it takes the limits, the sizes, the trust in shapes, the signature, the inputs and the
/// tolerance. It fails if a model cannot be read, or `first` cannot be run. That the models differ is no
/// failure.
llvm::Expected<validate::Comparison> compare(const Source& first, const Source& second,
                                             const Options& options);

/// Reads the file of inputs, if there is one.
llvm::Expected<validate::Settings> settingsOf(const Options& options);

/// Why the comparison shows less than it seems to.
std::vector<Message> warningsAbout(const validate::Comparison& comparison);
/// What a user can do about a change that was not tested, if there is one.
std::optional<Message> adviceOn(const validate::Comparison& comparison);

} // namespace rulec::job
