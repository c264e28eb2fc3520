#pragma once

#include "api/src/state.h"
#include "runtime/engine/driver/driver.h"

namespace rulec::api::detail {

/// Notes which rule added or removed each node of the main graph.
class ChangeLog final : public Observer {
public:
  explicit ChangeLog(const rulec::Model& model);

  bool allow(const RewriteEvent& event) override;
  void erasing(const rulec::Node& node) override { fateOf(node).rule = rule_; }
  void applied(const RewriteEvent& event) override;

  /// Fills in `added` and `removed`, with views that belong to `state`.
  void describe(ModelState& state, Report& report);

private:
  struct Fate {
    const RuleInfo* rule = nullptr;
    /// Set for a node that was built. Unlike `Node::origin`, it goes back only to the start of this run.
    const rulec::Node* origin = nullptr;
  };

  Fate& fateOf(const rulec::Node& node);

  const rulec::Model& model_;
  std::vector<const rulec::Node*> before_;
  std::vector<Fate> fates_;
  const RuleInfo* rule_ = nullptr;
};

} // namespace rulec::api::detail
