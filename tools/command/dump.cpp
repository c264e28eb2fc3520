#include "tools/inspect/dump/dump.h"

#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/only.h"

namespace rulec::command {
namespace {

struct DumpedStage {
  llvm::StringRef name;
  void (*print)(llvm::raw_ostream& out, const dump::Selection& selection);
};

constexpr DumpedStage dumpedStages[] = {
    {"check", dump::printChecked}, {"plan", dump::printPlan}, {"tree", dump::printTrees}};

bool picks(llvm::StringRef name, const OpBody& body, const CompiledRules& rules) {
  return name == body.op.str() || name == rules.ruleSet->dialect;
}

} // namespace

ExitStatus runDump(const Options& options, const Environment& environment) {
  for (const llvm::StringRef name : options.stages)
    if (llvm::none_of(dumpedStages, [&](const DumpedStage& stage) { return stage.name == name; }))
      return wrongUsage(environment, fmt::format("--stage needs check, plan or tree, not '{}'", name));

  Compilation compilation(options.limits, {.parseTests = false});
  if (const ExitStatus status = compileRules(compilation, options.rules, environment);
      status != ExitStatus::Success)
    return status;
  std::vector<llvm::StringRef> others = options.only;
  for (const CompiledRules& rules : compilation.results())
    for (const OpBody& body : rules.ruleSet->bodies.all())
      llvm::erase_if(others, [&](llvm::StringRef name) { return picks(name, body, rules); });
  if (llvm::Error error = checkOnly(compilation.results(), others))
    return wrongUsage(environment, llvm::toString(std::move(error)));

  llvm::StringRef separator;
  for (const CompiledRules& rules : compilation.results()) {
    dump::Selection selection(*rules.program, *rules.plan, compilation.sources());
    if (!options.only.empty())
      selection.narrowTo(rulesAmong(rules, options.only), [&](const OpBody& body) {
        return llvm::any_of(options.only, [&](llvm::StringRef name) { return picks(name, body, rules); });
      });
    if (!options.only.empty() && selection.rules.empty() && selection.helpers.empty())
      continue;
    for (const DumpedStage& stage : dumpedStages) {
      if (!options.stages.empty() && !llvm::is_contained(options.stages, stage.name))
        continue;
      environment.out << fmt::format("{}// dialect {}, stage {}\n", std::exchange(separator, "\n"),
                                     rules.program->dialect, stage.name);
      stage.print(environment.out, selection);
    }
  }
  return ExitStatus::Success;
}

} // namespace rulec::command
