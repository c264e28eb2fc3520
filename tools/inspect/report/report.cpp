#include "tools/inspect/report/report.h"

namespace rulec::html_report {

Snapshot::Snapshot(const Model& model, llvm::StringRef path, uint64_t bytes)
    : path(path), bytes(bytes), ops(model.opCount()) {
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      if (node.isOp() && !node.literal())
        ++opsByName[node.op().str().str()];
    });
}

void Collector::applied(const RewriteEvent& event) {
  Recorder::applied(event);
  ++fired_[&event.rule].count;
}

void Collector::record(trace::Change change) {
  FiredRule& fired = fired_[change.rule];
  fired.example = std::move(change);
}

std::vector<const FiredRule*> Collector::firedRules() const {
  std::vector<const FiredRule*> rules;
  for (const auto& [_, fired] : fired_)
    rules.push_back(&fired);
  llvm::stable_sort(rules, [](const FiredRule* a, const FiredRule* b) { return a->count > b->count; });
  return rules;
}

} // namespace rulec::html_report
