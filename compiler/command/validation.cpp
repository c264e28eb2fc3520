#include "compiler/command/validation.h"

#include "compiler/command/messages.h"
#include "compiler/validate/npz.h"
#include "runtime/driver/run_log.h"

namespace rulec::command {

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
  std::vector<std::string> runs = comparison.runs;
  runs.erase(llvm::unique(runs), runs.end());
  for (const std::string& inputs : runs)
    out << "ran on " << printable(inputs) << '\n';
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
  if (comparison.sawNaN)
    report(environment, programName, Severity::Warning,
           "some outputs are NaN for these inputs, which shows little; give others with --inputs");
}

ExitStatus validateRewrites(const validate::Job& job, llvm::StringRef path, const Options& options,
                            const Environment& environment) {
  validate::Settings settings;
  if (const ExitStatus status = loadSettings(options, environment, settings); status != ExitStatus::Success)
    return status;
  llvm::Expected<validate::Validation> validation = validate::validateJob(job, settings);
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
  report(environment, path, Severity::Note, "nothing was written");
  return ExitStatus::Failure;
}

} // namespace rulec::command
