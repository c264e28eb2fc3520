#include "tools/command/aids.h"

#include "runtime/engine/driver/rule_selection.h"
#include "tools/command/messages.h"
#include "tools/command/settings.h"

namespace rulec::command {

ExitStatus Aids::attach(Model& model, uint64_t bytes, llvm::ArrayRef<const RuleSet*> ruleSets,
                        std::deque<Compilation>& compilations, std::vector<Observer*>& observers) {
  const bool isTranslation = std::exchange(dialect_, &model.dialect()) != nullptr;
  explained_.clear();
  // A run of no rule declares the ops of the sets, which the first look at the model needs.
  if (const RuleInfo none; !options_.explain.empty())
    if (llvm::Error error = applyRules(model, ruleSets, {{}, {}, &none, nullptr}))
      return fail(environment_, programName, std::move(error));
  for (const llvm::StringRef name : options_.explain)
    if (const ExitStatus status = follow(name, model, ruleSets, compilations); status != ExitStatus::Success)
      return status;
  for (Explained& each : explained_)
    observers.push_back(&each.explanation);
  if (options_.trace)
    observers.push_back(&tracer_);
  if (!options_.report.empty()) {
    if (!isTranslation)
      before_ = {model, options_.models.front(), bytes};
    observers.push_back(&collector_);
  }
  return ExitStatus::Success;
}

ExitStatus Aids::follow(llvm::StringRef name, Model& model, llvm::ArrayRef<const RuleSet*> ruleSets,
                        std::deque<Compilation>& compilations) {
  std::vector<llvm::StringRef> known;
  for (const RuleSet* ruleSet : ruleSets) {
    for (const auto& [index, rule] : llvm::enumerate(ruleSet->rules)) {
      known.emplace_back(rule.name);
      if (rule.name != name || ruleSet->dialect != model.dialect().name())
        continue;
      const auto interpreted = llvm::find_if(compilations, [&](Compilation& each) {
        return !each.results().empty() && each.results().front().ruleSet.get() == ruleSet;
      });
      Compilation& compilation =
          interpreted != compilations.end() ? *interpreted : compileBuiltin(model.dialect());
      const plan::Plan& plan = *compilation.results().front().plan;
      explained_.push_back(
          {&rule,
           &compilation.sources(),
           {rule, plan, static_cast<unsigned>(index), model, llvm::cantFail(parseSettings(options_))}});
    }
  }
  if (llvm::is_contained(known, name))
    return ExitStatus::Success;
  const std::string hint = didYouMean(name, known);
  return wrongUsage(environment_, fmt::format("no rule for {} is called '{}'{}", model.dialect().name(), name,
                                              hint.empty() ? "; --list shows them" : hint));
}

/// Generated code keeps no plan. The text that it was made from gives the same rules in the same order.
Compilation& Aids::compileBuiltin(const Dialect& dialect) {
  // This text is rulec's own, and was compiled under the default limits.
  const auto [entry, isNew] = builtins_.try_emplace(&dialect, Limits::defaults(),
                                                    CompileOptions{.dialect = &dialect, .parseTests = false});
  Compilation& builtin = entry->second;
  if (isNew) {
    for (const BuiltinFile& file : environment_.builtinFiles)
      builtin.addText(file.path, file.text);
    builtin.run();
  }
  return builtin;
}

void Aids::explain(llvm::ArrayRef<const RuleSet*> allSets, const RunOptions& run) {
  std::vector<const RuleSet*> ruleSets = allSets.vec();
  llvm::erase_if(ruleSets, [&](const RuleSet* set) { return set->dialect != dialect_->name(); });
  for (Explained& each : explained_) {
    const auto hasRule = [&](const ActivePass& pass) {
      return llvm::any_of(pass.rules, [&](const ActiveRule& rule) { return rule.info == each.rule; });
    };
    each.explanation.print(environment_.out, *each.sources,
                           llvm::any_of(llvm::cantFail(selectRules(ruleSets, run)), hasRule));
    environment_.out << '\n';
  }
}

llvm::Error Aids::addReport(const Model& model, Transaction& transaction) {
  if (options_.report.empty())
    return llvm::Error::success();
  const html_report::Page page = html_report::makePage(
      before_, {model, transaction.path(), transaction.size()}, collector_.firedRules());
  if (!page.whyNotDrawn.empty())
    report(environment_, options_.report, Severity::Note,
           "matches are shown as text, because " + page.whyNotDrawn);
  return transaction.add(OutputFile::of(options_.report, page.html));
}

} // namespace rulec::command
