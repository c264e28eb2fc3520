#include "runtime/engine/driver/rule_selection.h"

#include "runtime/engine/driver/pass_order.h"
#include "runtime/support/error.h"
#include "runtime/support/misspelling.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

namespace rulec {
namespace {

/// Disabling this leaves out every rule that changes rounding, whatever else is said of it.
constexpr llvm::StringRef roundingSwitch = "rounding";

/// What the options say about a rule or a pass, if they name it.
std::optional<bool> switchFor(llvm::StringRef name, const RunOptions& options) {
  if (llvm::is_contained(options.disable, name))
    return false;
  return llvm::is_contained(options.enable, name) ? std::optional(true) : std::nullopt;
}

struct PassState {
  const PassInfo* info = nullptr;
  bool isEnabled = false;
  /// Its own rules that are enabled.
  std::vector<ActiveRule> rules;
};

/// The rules of `pass`, of the passes that it runs with, of those that they run with, and so on.
std::vector<ActiveRule> gatherRules(const PassState& pass, const llvm::StringMap<PassState>& passes) {
  llvm::SmallSetVector<const PassState*, 4> members;
  members.insert(&pass);
  std::vector<ActiveRule> rules;
  for (size_t i = 0; i < members.size(); ++i) {
    llvm::append_range(rules, members[i]->rules);
    for (const std::string& name : members[i]->info->with)
      if (const auto other = passes.find(name); other != passes.end())
        members.insert(&other->second);
  }
  std::ranges::sort(rules, winsOver);
  return rules;
}

} // namespace

bool winsOver(const ActiveRule& a, const ActiveRule& b) {
  const RuleInfo& x = *a.info;
  const RuleInfo& y = *b.info;
  return std::tie(y.priority, y.opCount, x.file, x.line, a.set, a.index) <
         std::tie(x.priority, x.opCount, y.file, y.line, b.set, b.index);
}

llvm::Expected<std::vector<ActivePass>> selectRules(llvm::ArrayRef<const RuleSet*> ruleSets,
                                                    const RunOptions& options) {
  // It orders the passes that name it, whether or not it has a rule.
  std::vector<PassInfo> declared(1);
  declared.front().name = defaultPassName;
  for (const RuleSet* set : ruleSets)
    llvm::append_range(declared, set->passes);
  llvm::Expected<std::vector<PassInfo>> ordered = orderPasses(declared);
  if (!ordered)
    return ordered.takeError();

  llvm::StringMap<PassState> passes;
  for (const PassInfo& pass : *ordered) {
    const bool runsUnasked = !pass.isOptional || pass.name == options.onlyPass;
    passes[pass.name] = {&pass, !options.only && switchFor(pass.name, options).value_or(runsUnasked), {}};
  }
  for (unsigned set = 0; set < ruleSets.size(); ++set)
    for (unsigned index = 0; index < ruleSets[set]->rules.size(); ++index) {
      const RuleInfo& rule = ruleSets[set]->rules[index];
      PassState& pass = passes[ruleSets[set]->passes[rule.pass].name];
      if (rule.changesRounding && llvm::is_contained(options.disable, roundingSwitch))
        continue;
      if (options.only ? options.only == &rule : switchFor(rule.name, options).value_or(pass.isEnabled))
        pass.rules.push_back({&rule, set, index});
    }

  std::vector<ActivePass> active;
  for (const PassInfo& info : *ordered) {
    const PassState& pass = passes[info.name];
    if ((!pass.isEnabled && pass.rules.empty()) ||
        (!options.onlyPass.empty() && info.name != options.onlyPass))
      continue;
    if (std::vector<ActiveRule> rules = gatherRules(pass, passes); !rules.empty())
      active.push_back({info.name, std::move(rules)});
  }
  return active;
}

std::vector<OptionInfo> optionsOf(llvm::ArrayRef<const RuleSet*> ruleSets) {
  std::vector<OptionInfo> options;
  for (const RuleSet* set : ruleSets)
    llvm::append_range(options, set->options);
  return options;
}

llvm::Error checkSwitches(llvm::ArrayRef<const RuleSet*> ruleSets, const RunOptions& options,
                          llvm::StringRef advice) {
  std::vector<llvm::StringRef> names{roundingSwitch};
  for (const RuleSet* ruleSet : ruleSets) {
    for (const RuleInfo& rule : ruleSet->rules)
      names.emplace_back(rule.name);
    for (const PassInfo& pass : ruleSet->passes)
      names.emplace_back(pass.name);
  }
  for (const std::string& name : llvm::concat<const std::string>(options.enable, options.disable))
    if (!llvm::is_contained(names, name)) {
      const std::string hint = didYouMean(name, names);
      return failure("no rule or pass is called '{}'{}", name, hint.empty() ? advice : hint);
    }
  return llvm::Error::success();
}

} // namespace rulec
