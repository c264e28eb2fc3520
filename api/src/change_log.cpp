#include "api/src/change_log.h"

namespace rulec::api::detail {

ChangeLog::ChangeLog(const rulec::Model& model) : model_(model) {
  for (const rulec::Node& node : model.mainGraph().nodes())
    before_.push_back(&node);
}

bool ChangeLog::allow(const RewriteEvent& event) {
  rule_ = &event.rule;
  return true;
}

void ChangeLog::applied(const RewriteEvent& event) {
  for (const rulec::Node* node : event.built) {
    const auto* replacement = llvm::find_if(
        event.replacements, [&](const Replacement& each) { return each.substitute->producer() == node; });
    const rulec::Node& replaced =
        *(replacement == event.replacements.end() ? event.replacements.front() : *replacement)
             .old->producer();
    const rulec::Node* earlier = fateOf(replaced).origin;
    fateOf(*node) = {rule_, earlier ? earlier : &replaced};
  }
}

void ChangeLog::describe(ModelState& state, Report& report) {
  for (const rulec::Node& node : model_.mainGraph().nodes())
    if (const Fate fate = fateOf(node); fate.origin)
      report.added.push_back({Access::wrap(state, node), Access::wrap(state, *fate.origin), fate.rule->name});
  for (const rulec::Node* node : before_)
    if (const RuleInfo* rule = fateOf(*node).rule)
      report.removed.push_back({Access::wrap(state, *node), rule->name});
}

ChangeLog::Fate& ChangeLog::fateOf(const rulec::Node& node) {
  fates_.resize(model_.nodeIdLimit());
  return fates_[node.id()];
}

} // namespace rulec::api::detail
