#include "tools/command/validation.h"

#include "runtime/engine/driver/run_log.h"
#include "runtime/job/validate/npz.h"
#include "tools/command/messages.h"

#include <llvm/ADT/SetVector.h>

namespace rulec::command {
namespace {

/// The run that shows a difference, or else the first few.
void printRuns(llvm::raw_ostream& out, const validate::Comparison& comparison) {
  constexpr size_t mostShown = 3;
  llvm::ArrayRef<std::string> runs = comparison.runs;
  if (comparison.differs())
    runs = runs.take_back();
  const llvm::SetVector<llvm::StringRef> distinct(runs.begin(), runs.end());
  for (const llvm::StringRef inputs : distinct.getArrayRef().take_front(mostShown))
    out << "ran on " << printable(inputs) << '\n';
  if (distinct.size() > mostShown)
    out << fmt::format("and on {} more\n", distinct.size() - mostShown);
}

} // namespace

ExitStatus loadSettings(const Options& options, const Environment& environment,
                        validate::Settings& settings) {
  if (!options.tolerance.empty()) {
    double& tolerance = settings.tolerance.emplace();
    if (options.tolerance.getAsDouble(tolerance) || !(tolerance >= 0))
      return wrongUsage(environment,
                        fmt::format("--tolerance needs a number such as 1e-3, not '{}'", options.tolerance));
  }
  if (!options.inputs.empty())
    if (llvm::Error error = validate::readNpz(options.inputs).moveInto(settings.inputs))
      return fail(environment, options.inputs, std::move(error));
  return ExitStatus::Success;
}

void printComparison(const Environment& environment, const validate::Comparison& comparison) {
  llvm::raw_ostream& out = environment.out;
  printRuns(out, comparison);
  size_t width = llvm::StringRef("output").size();
  for (const validate::OutputComparison& output : comparison.outputs)
    width = std::max(width, printable(output.name).size());
  if (!comparison.outputs.empty())
    out << fmt::format("\n{:<{}}  largest difference\n", "output", width);
  for (const validate::OutputComparison& output : comparison.outputs)
    out << fmt::format("{:<{}}  {:>18.3g}{}\n", printable(output.name), width, output.largest,
                       output.mismatch.empty() ? "" : "  differs");
  if (comparison.agrees())
    out << fmt::format("\nthe outputs agree within {:g}\n", comparison.tolerance);
  out.flush();
  if (comparison.sawOnlyNaN)
    report(environment, programName, Severity::Warning,
           "some outputs are NaN for these inputs, which shows little; give others with --inputs");
}

void adviseOnGap(const Environment& environment, const validate::Comparison& comparison) {
  if (!comparison.gap.empty())
    report(environment, programName, Severity::Note, "--inputs takes values that reach it");
}

ExitStatus validateRewrites(Model& result, const Format& format, const validate::Job& job,
                            llvm::StringRef path, const Options& options, const Environment& environment) {
  validate::Settings settings;
  if (const ExitStatus status = loadSettings(options, environment, settings); status != ExitStatus::Success)
    return status;
  llvm::Expected<validate::Validation> validation = validate::validateResult(result, format, job, settings);
  if (!validation)
    return fail(environment, path, failure("cannot validate it: {}", llvm::toString(validation.takeError())));
  printComparison(environment, validation->comparison);
  if (validation->comparison.agrees()) {
    environment.out << '\n';
    return ExitStatus::Success;
  }
  const std::string place = validation->culprit ? placeOf(*validation->culprit->rule) : path.str();
  report(environment, place, Severity::Error, validation->fault());
  if (validation->culprit)
    report(environment, place, Severity::Note, validation->evidence());
  adviseOnGap(environment, validation->comparison);
  report(environment, path, Severity::Note, "nothing was written");
  return ExitStatus::Failure;
}

} // namespace rulec::command
