// Follows one rule through a run, to say afterwards why it did not fire more often.
#pragma once

#include "runtime/engine/driver/driver.h"
#include "tools/inspect/explain/misses.h"

namespace rulec::explain {

class Explanation final : public Observer {
public:
  /// `rule` is what the run knows rule number `index` of `plan` as. This looks at the model as it is before
  /// the run, since other rules may rewrite what this one was meant for.
  Explanation(const RuleInfo& rule, const plan::Plan& plan, unsigned index, Model& model,
              OptionSettings settings);

  bool allow(const RewriteEvent& event) override;
  void applied(const RewriteEvent& event) override;
  void erasing(const Node& node) override;

  /// After the run. `isEnabled` says whether the rule took part.
  void print(llvm::raw_ostream& out, const Sources& sources, bool isEnabled);

private:
  std::string describeRoots() const;

  const RuleInfo& rule_;
  const plan::Plan& plan_;
  unsigned index_;
  Model& model_;
  OptionSettings settings_;

  std::vector<Try> firstTries_;
  /// For the roots of those: the rule that erased each, if any did.
  llvm::DenseMap<const Node*, const RuleInfo*> erasers_;
  const RuleInfo* firing_ = nullptr;
  size_t rewrites_ = 0;
};

} // namespace rulec::explain
