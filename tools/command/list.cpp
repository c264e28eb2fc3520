#include "runtime/dialects/registry/registry.h"
#include "runtime/engine/driver/pass_order.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::command {
namespace {

/// The first sentence, on one line.
std::string summaryOf(llvm::StringRef documentation) {
  std::string text = documentation.split("\n\n").first.trim().str();
  llvm::replace(text, '\n', ' ');
  const size_t stop = text.find(". ");
  return stop == std::string::npos ? text : text.substr(0, stop + 1);
}

void listOptions(const RuleSet& ruleSet, llvm::raw_ostream& out) {
  if (ruleSet.options.empty())
    return;
  size_t width = 0;
  for (const OptionInfo& option : ruleSet.options)
    width = std::max(width, option.declaration().size());
  out << printable(ruleSet.dialect) << ", options\n";
  for (const OptionInfo& option : ruleSet.options) {
    const std::string line =
        fmt::format("  {:<{}}  {}", option.declaration(), width, summaryOf(option.documentation));
    out << printable(llvm::StringRef(line).rtrim()) << '\n';
  }
}

llvm::Error list(const RuleSet& ruleSet, llvm::raw_ostream& out) {
  llvm::Expected<std::vector<PassInfo>> passes = orderPasses(ruleSet.passes);
  if (!passes)
    return passes.takeError();
  size_t width = 0;
  llvm::StringMap<std::vector<const RuleInfo*>> rulesByPass;
  for (const RuleInfo& rule : ruleSet.rules) {
    width = std::max(width, rule.name.size());
    rulesByPass[ruleSet.passes[rule.pass].name].push_back(&rule);
  }

  for (const PassInfo& pass : *passes) {
    const std::vector<const RuleInfo*>& rules = rulesByPass[pass.name];
    if (rules.empty())
      continue;
    out << printable(
               fmt::format("{}, pass {}{}", ruleSet.dialect, pass.name, pass.isOptional ? " (optional)" : ""))
        << '\n';
    for (const RuleInfo* rule : rules) {
      const std::string line = fmt::format("  {:<{}}  {}", rule->name, width, summaryOf(rule->documentation));
      out << printable(llvm::StringRef(line).rtrim()) << '\n';
    }
  }
  listOptions(ruleSet, out);
  return llvm::Error::success();
}

} // namespace

ExitStatus runList(const Options& options, const Environment& environment) {
  Options::Words paths = options.rules;
  llvm::erase(paths, builtinWord);
  const bool listsBuiltin = paths.size() != options.rules.size();

  Compilation compilation(options.limits, {.parseTests = false});
  ExitStatus status = listsBuiltin ? requireBuiltin(environment) : ExitStatus::Success;
  if (status == ExitStatus::Success && !paths.empty())
    status = compileRules(compilation, paths, environment);
  if (status != ExitStatus::Success)
    return status;

  std::vector<const RuleSet*> ruleSets;
  if (listsBuiltin)
    for (const llvm::StringRef dialect : dialectNames())
      if (const RuleSet* ruleSet = environment.builtin(dialect))
        ruleSets.push_back(ruleSet);
  for (const CompiledRules& compiled : compilation.results())
    ruleSets.push_back(compiled.ruleSet.get());
  for (const RuleSet* ruleSet : ruleSets)
    if (llvm::Error error = list(*ruleSet, environment.out))
      return fail(environment, programName, std::move(error));
  return status;
}

} // namespace rulec::command
