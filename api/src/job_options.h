// Between the public types and those of a job. Python goes through these too.
#pragma once

#include "api/src/state.h"
#include "runtime/job/front.h"
#include "runtime/job/options.h"
#include "runtime/job/source.h"

namespace rulec::api::detail {

/// `trust` is what the model was loaded with. The result has views of the tensors in `options.inputs`.
llvm::Expected<job::Options> toJobOptions(const Options& options, const LoadOptions& trust = {});

/// The bytes must outlive it, and the format must have `readBytes`.
job::Source sourceOfBytes(std::string_view bytes, const Format& format);

std::vector<job::NamedRules> toNamedRules(llvm::ArrayRef<Rules> rules, const Dialect& dialect);

/// All but the nodes that were added and removed.
Report toReport(const job::Report& report);
/// For each output, the largest absolute difference.
std::map<std::string, double> differencesOf(const validate::Comparison& comparison);

} // namespace rulec::api::detail
