#include "tools/command/only.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace rulec::command {
namespace {

std::array<llvm::StringRef, 3> namesThatPick(const RuleInfo& rule, const RuleSet& ruleSet) {
  return {rule.name, ruleSet.passes[rule.pass].name, ruleSet.dialect};
}

} // namespace

llvm::Error checkOnly(llvm::ArrayRef<CompiledRules> dialects, llvm::ArrayRef<llvm::StringRef> only) {
  std::vector<llvm::StringRef> known;
  for (const CompiledRules& rules : dialects) {
    for (const RuleInfo& rule : rules.ruleSet->rules)
      llvm::append_range(known, namesThatPick(rule, *rules.ruleSet));
    // One that only runs the rules of others has tests all the same.
    for (const PassInfo& pass : rules.ruleSet->passes)
      known.emplace_back(pass.name);
  }
  for (const llvm::StringRef name : only)
    if (!llvm::is_contained(known, name))
      return failure("there is no rule, pass or dialect '{}'{}", name, didYouMean(name, known));
  return llvm::Error::success();
}

std::vector<unsigned> rulesAmong(const CompiledRules& rules, llvm::ArrayRef<llvm::StringRef> only) {
  const auto isGiven = [&](llvm::StringRef name) { return llvm::is_contained(only, name); };
  std::vector<unsigned> picked;
  for (const auto [index, rule] : llvm::enumerate(rules.ruleSet->rules))
    if (only.empty() || llvm::any_of(namesThatPick(rule, *rules.ruleSet), isGiven))
      picked.push_back(index);
  return picked;
}

} // namespace rulec::command
