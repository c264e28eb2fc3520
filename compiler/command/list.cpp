#include "compiler/command/inputs.h"
#include "compiler/command/modes.h"
#include "compiler/registry/registry.h"

namespace rulec::command {
namespace {

/// The first sentence, on one line.
std::string summaryOf(llvm::StringRef documentation) {
  std::string text = documentation.split("\n\n").first.trim().str();
  llvm::replace(text, '\n', ' ');
  const size_t stop = text.find(". ");
  return stop == std::string::npos ? text : text.substr(0, stop + 1);
}

void list(const RuleSet& ruleSet, llvm::raw_ostream& out) {
  size_t width = 0;
  std::vector<std::vector<const RuleInfo*>> rulesByPass(ruleSet.passes.size());
  for (const RuleInfo& rule : ruleSet.rules) {
    width = std::max(width, rule.name.size());
    rulesByPass[rule.pass].push_back(&rule);
  }

  for (const auto& [pass, rules] : llvm::zip_equal(ruleSet.passes, rulesByPass)) {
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
}

} // namespace

ExitStatus runList(const Options& options, const Environment& environment) {
  Options::Words paths = options.rules;
  llvm::erase(paths, builtinWord);
  const bool listsBuiltin = paths.size() != options.rules.size();

  Compilation compilation({.parseTests = false});
  ExitStatus status = listsBuiltin ? requireBuiltin(environment) : ExitStatus::Success;
  if (status == ExitStatus::Success && !paths.empty())
    status = compileRules(compilation, paths, environment);
  if (status != ExitStatus::Success)
    return status;

  if (listsBuiltin)
    for (const llvm::StringRef dialect : dialectNames())
      if (const RuleSet* ruleSet = environment.builtin(dialect))
        list(*ruleSet, environment.out);
  for (const CompiledRules& compiled : compilation.results())
    list(*compiled.ruleSet, environment.out);
  return status;
}

} // namespace rulec::command
