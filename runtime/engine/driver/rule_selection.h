// Which rules run in which pass.
#pragma once

#include "runtime/engine/driver/driver.h"

namespace rulec {

struct ActiveRule {
  const RuleInfo* info;
  /// Indices into the rule sets, and into the rules of that set.
  unsigned set;
  unsigned index;
};

/// Whether `a` is tried before `b` where both run.
bool winsOver(const ActiveRule& a, const ActiveRule& b);

struct ActivePass {
  std::string name;
  /// Never empty. Where several match at one node, the earlier wins.
  std::vector<ActiveRule> rules;
};

/// The passes that have something to do under `options`, in order.
llvm::Expected<std::vector<ActivePass>> selectRules(llvm::ArrayRef<const RuleSet*> ruleSets,
                                                    const RunOptions& options);

/// An option that several sets declare is listed for each.
std::vector<OptionInfo> optionsOf(llvm::ArrayRef<const RuleSet*> ruleSets);

/// Fails if `enable` or `disable` names anything but a rule, a pass or `rounding`, which a run would pass
/// over in silence. The message ends in the nearest name, or else in `advice`.
llvm::Error checkSwitches(llvm::ArrayRef<const RuleSet*> ruleSets, const RunOptions& options,
                          llvm::StringRef advice = "");

} // namespace rulec
