#include "api/src/registered_host.h"
#include "runtime/engine/driver/rule_selection.h"
#include "runtime/engine/driver/run_log.h"

namespace rulec::api {
namespace {

using detail::Access;
using detail::ModelState;

/// Notes which rule added or removed each node of the main graph.
class ChangeLog final : public Observer {
public:
  explicit ChangeLog(ModelState& state) : state_(state), graph_(state.model->mainGraph()) {
    for (const rulec::Node& node : graph_.nodes())
      before_.push_back(&node);
  }

  bool allow(const RewriteEvent& event) override {
    rule_ = &event.rule;
    return true;
  }

  void erasing(const rulec::Node& node) override { fateOf(node).rule = rule_; }

  void applied(const RewriteEvent& event) override {
    log_.applied(event);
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

  void rejected(const RuleInfo& rule, const rulec::Node& root, llvm::StringRef reason) override {
    log_.rejected(rule, root, reason);
  }

  void describe(Report& report) {
    report.rewrites = log_.rewritesByName();
    for (const RunLog::Message& message : log_.messages())
      report.warnings.push_back(fmt::format("{}: {}", message.place, message.text));
    for (const rulec::Node& node : graph_.nodes())
      if (const Fate fate = fateOf(node); fate.origin)
        report.added.push_back(
            {Access::wrap(state_, node), Access::wrap(state_, *fate.origin), fate.rule->name});
    for (const rulec::Node* node : before_)
      if (const RuleInfo* rule = fateOf(*node).rule)
        report.removed.push_back({Access::wrap(state_, *node), rule->name});
  }

private:
  struct Fate {
    const RuleInfo* rule = nullptr;
    /// Set for a node that was built. Unlike `Node::origin`, it goes back only to the start of this run.
    const rulec::Node* origin = nullptr;
  };

  Fate& fateOf(const rulec::Node& node) {
    fates_.resize(state_.model->nodeIdLimit());
    return fates_[node.id()];
  }

  ModelState& state_;
  const Graph& graph_;
  std::vector<const rulec::Node*> before_;
  std::vector<Fate> fates_;
  const RuleInfo* rule_ = nullptr;
  RunLog log_;
};

} // namespace

const RuleSet* ModelState::use(const Rules& rules) {
  const llvm::StringRef dialect = model->dialect().name();
  const LoadedRules* loaded = Access::loadedOf(rules);
  if (!loaded)
    return Access::generatedOf(rules)(dialect);
  const auto set = llvm::find_if(loaded->sets, [&](const auto& each) { return each->dialect == dialect; });
  if (set == loaded->sets.end())
    return nullptr;
  const auto isSame = [&](const Rules& kept) { return Access::loadedOf(kept) == loaded; };
  if (!(*set)->declaredOps.empty() && llvm::none_of(declaringRules, isSame))
    declaringRules.push_back(rules);
  return set->get();
}

std::string_view Rules::warnings() const { return loaded_ ? loaded_->warnings : std::string_view(); }

Result<Report> apply(Model& model, const std::vector<Rules>& rules, const Options& options) {
  ModelState& state = Access::stateOf(model);
  if (llvm::Error error = state.beginCall({options.limits}))
    return detail::toError(std::move(error));
  Report report;
  std::vector<const RuleSet*> sets;
  for (const auto& [index, each] : llvm::enumerate(rules))
    if (const RuleSet* set = state.use(each))
      sets.push_back(set);
    else
      report.warnings.push_back(
          fmt::format("rule set {} has no rules for the model's dialect, {}", index + 1, model.dialect()));

  ChangeLog changes(state);
  detail::RegisteredHost host(options.functions, state);
  RunOptions run;
  run.enable = options.enable;
  run.disable = options.disable;
  run.observer = &changes;
  run.host = &host;
  if (llvm::Error error = checkSwitches(sets, run))
    return detail::toError(std::move(error));
  report.opsBefore = state.model->opCount();
  if (llvm::Error error = applyRules(*state.model, sets, run))
    return detail::toError(std::move(error));
  report.opsAfter = state.model->opCount();
  changes.describe(report);
  return report;
}

} // namespace rulec::api
