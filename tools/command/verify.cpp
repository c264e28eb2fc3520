#include "tools/verify/verify.h"

#include "runtime/io/files/files.h"
#include "runtime/ir/dialect.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/only.h"
#include "tools/command/settings.h"
#include "tools/command/side_output.h"

#include <llvm/Support/JSON.h>

#include <map>

namespace rulec::command {
namespace {

using verify::RuleReport;
using verify::Verdict;

constexpr size_t maxEffort = 1'000'000;

struct Entry {
  const CompiledRules* rules;
  size_t index;
  /// With the dialect, if a rule of another has the same name.
  std::string name;
  RuleReport report;
};

llvm::Expected<std::vector<Entry>> selectRules(llvm::ArrayRef<CompiledRules> dialects,
                                               const Options& options) {
  if (llvm::Error error = checkOnly(dialects, options.only))
    return error;
  std::vector<Entry> entries;
  std::map<llvm::StringRef, size_t> namesakes;
  for (const CompiledRules& rules : dialects) {
    for (const RuleInfo& rule : rules.ruleSet->rules)
      ++namesakes[rule.name];
    for (const unsigned index : rulesAmong(rules, options.only))
      entries.push_back({&rules, index, rules.ruleSet->rules[index].name, {}});
  }
  for (Entry& entry : entries)
    if (namesakes[entry.name] > 1)
      entry.name = fmt::format("{}.{}", entry.rules->dialect->name(), entry.name);
  return entries;
}

std::string toJson(llvm::ArrayRef<Entry> entries) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, /*IndentSize=*/2);
  const auto table = [&](llvm::StringRef heading, auto valueOf) {
    json.attributeObject(heading, [&] {
      for (const auto& [rules, index, name, report] : entries)
        json.attribute(validText(name), valueOf(report));
    });
  };
  json.object([&] {
    table("verdicts", [](const RuleReport& report) { return spelling(report.verdict); });
    table("instances", [](const RuleReport& report) { return report.instances; });
    table("left_out", [](const RuleReport& report) { return report.leftOut; });
  });
  return text + "\n";
}

/// Prints a row as each rule is done.
llvm::Error verifyAll(llvm::MutableArrayRef<Entry> entries, const verify::VerifyOptions& settings,
                      const Sources& sources, const Environment& environment) {
  size_t width = llvm::StringRef("rule").size();
  for (const Entry& entry : entries)
    width = std::max(width, printable(entry.name).size());
  const auto row = [&](llvm::StringRef rule, llvm::StringRef verdict, auto instances, auto leftOut) {
    environment.out << fmt::format("{:<{}}  {:<11}  {:>9}  {:>8}\n", rule, width, verdict, instances,
                                   leftOut);
    environment.out.flush();
  };
  const auto showProgress = [&](llvm::StringRef text) {
    if (environment.err.is_displayed())
      environment.err << "\r\033[K" << text;
  };

  row("rule", "verdict", "instances", "left out");
  for (const auto [position, entry] : llvm::enumerate(entries)) {
    showProgress(fmt::format("[{}/{}] {}", position + 1, entries.size(), printable(entry.name)));
    Diagnostics diagnostics(sources);
    llvm::Expected<RuleReport> report = verify::verifyRule(*entry.rules, entry.index, settings, diagnostics);
    showProgress("");
    if (!report)
      return report.takeError();
    entry.report = *report;
    row(printable(entry.name), spelling(report->verdict), report->instances, report->leftOut);
    diagnostics.print(environment.err);
  }
  return llvm::Error::success();
}

} // namespace

ExitStatus runVerify(const Options& options, const Environment& environment) {
  verify::VerifyOptions settings;
  settings.folder = options.output;
  if (!options.seed.empty() && options.seed.getAsInteger(10, settings.seed))
    return wrongUsage(environment, fmt::format("--seed needs a whole number, not '{}'", options.seed));
  settings.triesInfinities = options.infinities;
  settings.allowsSkipped = options.allowSkipped;
  if (!options.effort.empty() && (options.effort.getAsInteger(10, settings.effort) || settings.effort == 0 ||
                                  settings.effort > maxEffort))
    return wrongUsage(environment, fmt::format("--effort needs a number from 1 to {}, not '{}'", maxEffort,
                                               options.effort));

  Compilation compilation(options.limits);
  if (const ExitStatus status = compileRules(compilation, options.rules, environment);
      status != ExitStatus::Success)
    return status;
  if (const ExitStatus status =
          checkSideOutput("--stats", options.stats, compilation.parsedPaths(), environment);
      status != ExitStatus::Success)
    return status;
  if (llvm::Error error = settingsFor(compilation.results(), options).moveInto(settings.ofRules))
    return wrongUsage(environment, llvm::toString(std::move(error)));
  llvm::Expected<std::vector<Entry>> entries = selectRules(compilation.results(), options);
  if (!entries)
    return wrongUsage(environment, llvm::toString(entries.takeError()));
  if (llvm::Error error = verifyAll(*entries, settings, compilation.sources(), environment))
    return fail(environment, programName, std::move(error));

  const auto count = [&](Verdict verdict) {
    return llvm::count_if(*entries, [&](const Entry& entry) { return entry.report.verdict == verdict; });
  };
  environment.out << fmt::format("\n{} hold, {} refuted, {} unexercised, {} skipped\n", count(Verdict::Holds),
                                 count(Verdict::Refuted), count(Verdict::Unexercised),
                                 count(Verdict::Skipped));
  if (!options.stats.empty())
    if (llvm::Error error = writeFile(options.stats, toJson(*entries)))
      return fail(environment, options.stats, std::move(error));
  const auto passed = count(Verdict::Holds) + (options.allowSkipped ? count(Verdict::Skipped) : 0);
  return passed == std::ssize(*entries) ? ExitStatus::Success : ExitStatus::Failure;
}

} // namespace rulec::command
