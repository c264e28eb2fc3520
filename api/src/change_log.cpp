#include "api/src/change_log.h"

namespace rulec::api::detail {
namespace {

bool differ(ArgumentKind kind, std::optional<Word> a, std::optional<Word> b) {
  return a && b ? !sameArgument(kind, *a, *b) : a != b;
}

bool isConstant(const rulec::Node* node) { return node->kind() == NodeKind::Constant; }

std::vector<const rulec::Node*> withConstantsRead(llvm::ArrayRef<const rulec::Node*> nodes) {
  std::vector<const rulec::Node*> all = nodes;
  for (const rulec::Node* node : nodes)
    for (const Use& use : node->operands())
      if (use.value() && use.value()->constant)
        all.push_back(use.value()->producer());
  return all;
}

} // namespace

ChangeLog::ChangeLog(const rulec::Model& model, Lineage& lineage) : model_(model), lineage_(lineage) {
  lineage.beginCall();
  walk(model.mainGraph(), [&](const rulec::Node& node) {
    before_.push_back(&node);
    fateOf(node).wasThere = true;
  });
}

bool ChangeLog::allow(const RewriteEvent& event) {
  rule_ = &event.rule;
  watched_.clear();
  for (const PropertyChange& change : event.propertyChanges)
    watched_.emplace_back(change.value, *change.value);
  // Under `replace_input`, it takes the properties of what it replaces.
  for (const auto& [_, substitute] : event.replacements)
    if (substitute->producer()->kind() == NodeKind::Input)
      watched_.emplace_back(substitute, *substitute);
  return true;
}

void ChangeLog::erasing(const rulec::Node& node) {
  fateOf(node).removedBy = rule_;
  node.forEachSubgraph([&](const Graph& subgraph) {
    if (subgraph.owner() == &node)
      walk(subgraph, [&](const rulec::Node& inner) { fateOf(inner).removedBy = rule_; });
  });
}

void ChangeLog::applied(const RewriteEvent& event) {
  if (!event.built.empty())
    noteBuilt(event);
  for (const auto& [value, before] : watched_)
    noteProperties(*value, before);
}

void ChangeLog::noteBuilt(const RewriteEvent& event) {
  std::vector<const rulec::Node*> matched;
  llvm::copy_if(event.matched, std::back_inserter(matched), std::identity());
  const Lineage::SourcesId ofOps = lineage_.addSources(matched);
  const Lineage::SourcesId ofConstants =
      llvm::any_of(event.built, isConstant) ? lineage_.addSources(withConstantsRead(matched)) : ofOps;

  llvm::SmallDenseMap<const rulec::Node*, const rulec::Node*, 4> predecessors;
  for (const auto& [old, substitute] : event.replacements)
    predecessors.try_emplace(substitute->producer(), old->producer());

  for (const rulec::Node* built : event.built) {
    const rulec::Node* replaced = predecessors.lookup_or(built, event.replacements.front().old->producer());
    const rulec::Node* earlier = fateOf(*replaced).origin;
    const auto add = [&](const rulec::Node& node) {
      // A subgraph may have been another node's.
      if (fateOf(node).wasThere || fateOf(node).addedBy)
        return;
      fateOf(node) = {false, rule_, nullptr, earlier ? earlier : replaced};
      const bool isCopy =
          node.origin && node.origin->graph() != node.graph() && fateOf(*node.origin).wasThere;
      lineage_.addNode(node, isConstant(&node) ? ofConstants : ofOps, isCopy ? node.origin : nullptr);
    };
    add(*built);
    built->forEachSubgraph([&](const Graph& subgraph) { walk(subgraph, add); });
  }
}

void ChangeLog::noteProperties(const rulec::Value& value, const rulec::Value& before) {
  for (const Parameter& property : propertiesOf(model_))
    if (const std::optional<Word> word = readProperty(before, property.name);
        differ(property.kind, word, readProperty(value, property.name)))
      properties_.try_emplace({&value, property.name.id()}, PropertyFate{word}).first->second.changedBy =
          rule_;
}

void ChangeLog::describeProperties(ModelState& state, rulec::Value& value, Report& report) const {
  for (const Parameter& property : propertiesOf(model_))
    if (const auto fate = properties_.find({&value, property.name.id()});
        fate != properties_.end() &&
        differ(property.kind, fate->second.before, readProperty(value, property.name)))
      report.changed.push_back(
          {Access::wrap(state, &value), property.name.str().str(), fate->second.changedBy->name});
}

void ChangeLog::describe(ModelState& state, Report& report) {
  walk(model_.mainGraph(), [&](const rulec::Node& node) {
    if (const Fate fate = fateOf(node); fate.addedBy)
      (node.graph()->parent() ? report.addedInSubgraphs : report.added)
          .push_back({Access::wrap(state, node), Access::wrap(state, *fate.origin), fate.addedBy->name});
    else if (!properties_.empty())
      for (rulec::Value& value : node.results())
        describeProperties(state, value, report);
  });
  for (const rulec::Node* node : before_)
    if (const RuleInfo* rule = fateOf(*node).removedBy)
      (node->graph()->parent() ? report.removedFromSubgraphs : report.removed)
          .push_back({Access::wrap(state, *node), rule->name});
}

ChangeLog::Fate& ChangeLog::fateOf(const rulec::Node& node) {
  fates_.resize(model_.nodeIdLimit());
  return fates_[node.id()];
}

} // namespace rulec::api::detail
