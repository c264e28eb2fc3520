#include "compiler/graph_text/formats.h"
#include "runtime/io/files/transaction.h"
#include "runtime/job/job.h"
#include "tools/cache/cached_rules.h"
#include "tools/command/aids.h"
#include "tools/command/inputs.h"
#include "tools/command/job_options.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/side_output.h"
#include "tools/command/statistics.h"
#include "tools/command/validation.h"

#include <csignal>

namespace rulec::command {
namespace {

/// For the command's own steps, which report their failures themselves.
llvm::Error require(ExitStatus status) {
  return status == ExitStatus::Success ? llvm::Error::success() : llvm::make_error<Reported>(status);
}

/// The front of a job at a terminal: it compiles the rules, and shows what happens.
class Application final : private job::Front {
public:
  Application(const Options& options, const job::Options& request, const Environment& environment)
      : options_(options), environment_(environment), outputPath_(request.output),
        job_(job::Source::ofFile(options.models.front(), modelFormats()), modelFormats(), request, *this) {}
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() override {
    discard(job_.takeModel(), environment_);
    discard(std::make_unique<std::deque<Compilation>>(std::move(compilations_)), environment_);
    for (std::unique_ptr<RuleSet>& set : cachedSets_)
      discard(std::move(set), environment_);
  }

  ExitStatus run() {
    if (llvm::Error error = job_.run())
      return fail(environment_, programName, std::move(error));
    // The run has succeeded, even if no one is left to be told.
    environment_.out << fmt::format("\nwrote {} in {:.1f} ms\n", printable(outputPath_),
                                    statistics_.totalSeconds() * 1e3);
    llvm::consumeError(flushResults(environment_));
    return ExitStatus::Success;
  }

private:
  llvm::Expected<std::vector<job::NamedRules>> rulesFor(const Dialect& dialect) override {
    std::vector<job::NamedRules> all;
    for (const llvm::StringRef name : options_.rules) {
      llvm::Expected<const RuleSet*> set = name == builtinWord ? builtinFor(dialect) : compile(name, dialect);
      if (!set)
        return set.takeError();
      all.push_back({name.str(), *set});
    }
    if (llvm::Error error = checkSideOutputs())
      return error;
    return all;
  }

  llvm::Expected<const RuleSet*> builtinFor(const Dialect& dialect) {
    if (llvm::Error error = require(requireBuiltin(environment_)))
      return error;
    return environment_.builtin(dialect.name());
  }

  llvm::Expected<const RuleSet*> compile(llvm::StringRef path, const Dialect& dialect) {
    Compilation& compilation = compilations_.emplace_back(
        options_.limits,
        CompileOptions{.dialect = &dialect,
                       .parseTests = false,
                       .plansOptionalPasses = !options_.enable.empty() || !options_.explain.empty()});
    if (llvm::Error error = compilation.addPath(path))
      return require(fail(environment_, programName, std::move(error)));

    std::optional<cache::CachedRules> cached;
    // An explanation needs the plan, which is not kept.
    if (environment_.usesCache && !options_.noCache && options_.explain.empty()) {
      if (std::optional<std::unique_ptr<RuleSet>> set = cached.emplace(compilation).load()) {
        compilation.diagnostics().print(environment_.err);
        return cachedSets_.emplace_back(std::move(*set)).get();
      }
    }
    if (llvm::Error error = require(runCompilation(compilation, environment_)))
      return error;
    if (cached)
      cached->save();
    return compilation.results().empty() ? nullptr : compilation.results().front().ruleSet.get();
  }

  llvm::Error checkSideOutputs() {
    std::vector<std::string> inUse{options_.inputs.str()};
    for (const FileStamp& file : job_.origin().files)
      inUse.push_back(file.path);
    for (const Compilation& compilation : compilations_)
      llvm::append_range(inUse, compilation.readPaths());
    if (llvm::Error error = require(checkSideOutput("--stats", options_.stats, inUse, environment_)))
      return error;
    inUse.push_back(options_.stats.str());
    return require(checkSideOutput("--report", options_.report, inUse, environment_));
  }

  llvm::Error beforeRewriting(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets,
                              std::vector<Observer*>& observers) override {
    return require(aids_.attach(model, job_.report().before.bytes, ruleSets, compilations_, observers));
  }

  void afterRewriting(llvm::ArrayRef<const RuleSet*> ruleSets, const RunOptions& run) override {
    aids_.explain(ruleSets, run);
  }

  void compared(const validate::Comparison& comparison) override {
    printComparison(environment_.out, comparison);
    if (comparison.agrees())
      environment_.out << '\n';
  }

  llvm::Error addFiles(const Model& model, Transaction& transaction) override {
    // The model is wanted even if no one reads the table.
    if (handlesSignals())
      std::signal(SIGPIPE, SIG_IGN);
    if (!options_.stats.empty())
      if (llvm::Error error = transaction.add(OutputFile::of(options_.stats, statistics_.json())))
        return error;
    return aids_.addReport(model, transaction);
  }

  llvm::Error beforeCommit() override {
    statistics_.printTable(environment_.out);
    return flushResults(environment_);
  }

  void warned(const job::Message& message) override { report(environment_, message); }
  void endedPhase(llvm::StringRef name) override { statistics_.endPhase(name); }

  const Options& options_;
  const Environment& environment_;
  std::string outputPath_;

  std::deque<Compilation> compilations_;
  std::vector<std::unique_ptr<RuleSet>> cachedSets_;
  job::Job job_;
  Statistics statistics_{job_.report()};
  Aids aids_{options_, environment_};
};

} // namespace

ExitStatus runApply(const Options& options, const Environment& environment) {
  llvm::Expected<job::Options> request = toJobOptions(options);
  if (!request)
    return wrongUsage(environment, llvm::toString(request.takeError()));
  if (request->output.empty())
    if (llvm::Error error =
            job::defaultOutput(options.models.front(), modelFormats()).moveInto(request->output))
      return fail(environment, programName, std::move(error));
  return Application(options, *request, environment).run();
}

} // namespace rulec::command
