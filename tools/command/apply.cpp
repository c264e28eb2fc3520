#include "compiler/graph_text/formats.h"
#include "compiler/source/print.h"
#include "runtime/engine/driver/rule_selection.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/io/files/transaction.h"
#include "runtime/ir/inference.h"
#include "runtime/job/trace/cycle.h"
#include "tools/command/aids.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/preparation.h"
#include "tools/command/side_output.h"
#include "tools/command/statistics.h"
#include "tools/command/validation.h"

#include <csignal>

namespace rulec::command {
namespace {

/// One run of `--apply`. Each step reports its own failure.
class Application {
public:
  Application(const Options& options, const Environment& environment)
      : options_(options), environment_(environment), inputPath_(options.models.front()) {}
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    discard(std::move(input_.model), environment_);
    discard(std::make_unique<std::deque<Compilation>>(std::move(compilations_)), environment_);
  }

  ExitStatus run() {
    for (const auto step : {&Application::parseFlags, &Application::chooseOutput, &Application::read,
                            &Application::loadRules, &Application::checkNames, &Application::checkSideOutputs,
                            &Application::rewrite, &Application::validate, &Application::write})
      if (const ExitStatus status = (this->*step)(); status != ExitStatus::Success)
        return status;
    return ExitStatus::Success;
  }

private:
  ExitStatus parseFlags() {
    if (llvm::Error error = parsePreparation(options_).moveInto(preparation_))
      return wrongUsage(environment_, llvm::toString(std::move(error)));
    if (!options_.validate && !(options_.inputs.empty() && options_.tolerance.empty()))
      return wrongUsage(environment_, "--inputs and --tolerance need --validate");
    switches_.enable = {options_.enable.begin(), options_.enable.end()};
    switches_.disable = {options_.disable.begin(), options_.disable.end()};
    return ExitStatus::Success;
  }

  ExitStatus chooseOutput() {
    const llvm::StringRef named = options_.output.empty() ? inputPath_ : options_.output;
    llvm::Expected<const Format*> format = findFormat(named);
    if (!format) {
      fail(environment_, named, format.takeError());
      return options_.output.empty() ? ExitStatus::Failure : ExitStatus::WrongUsage;
    }
    outputFormat_ = *format;
    outputPath_ = options_.output.empty() ? outputFormat_->defaultOutput(inputPath_) : named.str();
    return ExitStatus::Success;
  }

  ExitStatus read() {
    input_ = readModelFile(inputPath_, options_.limits, environment_);
    if (!input_.model)
      return ExitStatus::Failure;
    statistics_.before = {model().opCount(), input_.origin.size()};
    if (llvm::Error error = prepare::checkPreparation(model(), preparation_))
      return wrongUsage(environment_, llvm::toString(std::move(error)));
    if (llvm::Error error = prepare::prepareModel(input_.model, preparation_))
      return fail(environment_, inputPath_, std::move(error));
    statistics_.endPhase("read");
    return ExitStatus::Success;
  }

  ExitStatus loadRules() {
    for (const llvm::StringRef rules : options_.rules) {
      const size_t countBefore = ruleSets_.size();
      if (const ExitStatus status = rules == builtinWord ? loadBuiltin() : compile(rules);
          status != ExitStatus::Success)
        return status;
      if (ruleSets_.size() == countBefore || ruleSets_.back()->rules.empty())
        report(environment_, rules, Severity::Warning,
               fmt::format("it has no rules for the model's dialect, {}", model().dialect().name()));
    }
    statistics_.endPhase("compile");
    return ExitStatus::Success;
  }

  ExitStatus loadBuiltin() {
    const ExitStatus status = requireBuiltin(environment_);
    if (status == ExitStatus::Success)
      if (const RuleSet* ruleSet = environment_.builtin(model().dialect().name()))
        ruleSets_.push_back(ruleSet);
    return status;
  }

  ExitStatus compile(llvm::StringRef path) {
    Compilation& compilation = compilations_.emplace_back(
        options_.limits,
        CompileOptions{.dialect = &model().dialect(),
                       .parseTests = false,
                       .plansOptionalPasses = !options_.enable.empty() || !options_.explain.empty()});
    const ExitStatus status = compileRules(compilation, path, environment_);
    for (const CompiledRules& compiled : compilation.results())
      ruleSets_.push_back(compiled.ruleSet.get());
    return status;
  }

  ExitStatus checkNames() {
    if (llvm::Error error = checkSwitches(ruleSets_, switches_, "; --list shows them"))
      return wrongUsage(environment_, llvm::toString(std::move(error)));
    return ExitStatus::Success;
  }

  ExitStatus checkSideOutputs() {
    std::vector<std::string> inUse{options_.inputs.str()};
    for (const FileStamp& file : input_.origin.files)
      inUse.push_back(file.path);
    for (const Compilation& compilation : compilations_)
      llvm::append_range(inUse, compilation.parsedPaths());
    if (const ExitStatus status = checkSideOutput("--stats", options_.stats, inUse, environment_);
        status != ExitStatus::Success)
      return status;
    inUse.push_back(options_.stats.str());
    return checkSideOutput("--report", options_.report, inUse, environment_);
  }

  ExitStatus rewrite() {
    inferTypes(model());
    statistics_.endPhase("infer");

    RunOptions run = switches_;
    run.observer = &log_;
    if (const ExitStatus status =
            aids_.attach(model(), statistics_.before.bytes, ruleSets_, compilations_, run);
        status != ExitStatus::Success)
      return status;
    if (llvm::Error error = applyRules(model(), ruleSets_, run)) {
      fail(environment_, programName, std::move(error));
      if (const std::optional<std::string> cycle = trace::replayCycle(model(), ruleSets_, run))
        printDiagnostic(environment_.err, Sources(), {Severity::Note, {}, *cycle, {}});
      return ExitStatus::Failure;
    }
    aids_.explain(ruleSets_, run);
    for (const RunLog::Message& message : log_.messages())
      report(environment_, message.place, message.isNote ? Severity::Note : Severity::Warning, message.text);
    statistics_.rewrites = log_.rewritesByName();
    statistics_.endPhase("rewrite");
    return ExitStatus::Success;
  }

  ExitStatus validate() {
    if (!options_.validate)
      return ExitStatus::Success;
    // A change to the input would otherwise be blamed on a rule.
    const auto readAgain = [&]() -> llvm::Expected<std::unique_ptr<Model>> {
      if (llvm::Error error = input_.origin.checkUnchanged())
        return error;
      return input_.format->read(inputPath_, options_.limits);
    };
    const validate::Job job{readAgain, preparation_, ruleSets_, switches_};
    const ExitStatus status =
        validateRewrites(model(), *outputFormat_, job, inputPath_, options_, environment_);
    statistics_.endPhase("validate");
    return status;
  }

  /// All that can fail comes before the commit, so that a failure never leaves a new model.
  ExitStatus write() {
    // The model is wanted even if no one reads the table.
    if (handlesSignals())
      std::signal(SIGPIPE, SIG_IGN);
    Transaction transaction(outputPath_, input_.origin);
    if (llvm::Error error = input_.origin.checkUnchanged(stageFiles(transaction)))
      return fail(environment_, outputPath_, std::move(error));
    statistics_.printTable(environment_.out);
    if (llvm::Error error = flushResults(environment_))
      return fail(environment_, programName, std::move(error));
    if (llvm::Error error = transaction.commit())
      return fail(environment_, outputPath_, std::move(error));
    confirm();
    return ExitStatus::Success;
  }

  llvm::Error stageFiles(Transaction& transaction) {
    if (llvm::Error error = outputFormat_->stage(model(), transaction))
      return error;
    statistics_.after = {model().opCount(), transaction.size()};
    statistics_.endPhase("write");
    if (!options_.stats.empty())
      if (llvm::Error error = transaction.add(OutputFile::of(options_.stats, statistics_.json())))
        return error;
    return aids_.addReport(model(), transaction);
  }

  /// The run has succeeded, even if no one is left to be told.
  void confirm() const {
    environment_.out << fmt::format("\nwrote {} in {:.1f} ms\n", printable(outputPath_),
                                    statistics_.totalSeconds() * 1e3);
    llvm::consumeError(flushResults(environment_));
  }

  Model& model() const { return *input_.model; }

  const Options& options_;
  const Environment& environment_;
  llvm::StringRef inputPath_;
  std::string outputPath_;
  const Format* outputFormat_ = nullptr;
  prepare::Preparation preparation_;
  RunOptions switches_;

  std::deque<Compilation> compilations_;
  std::vector<const RuleSet*> ruleSets_;
  ModelFile input_;
  RunLog log_;
  Statistics statistics_;
  Aids aids_{options_, environment_};
};

} // namespace

ExitStatus runApply(const Options& options, const Environment& environment) {
  return Application(options, environment).run();
}

} // namespace rulec::command
