#pragma once

#include "api/src/state.h"
#include "runtime/engine/driver/driver.h"

namespace rulec::api::detail {

/// Notes which rule added or removed each node of the main graph and its subgraphs, or changed a property.
class ChangeLog final : public Observer {
public:
  ChangeLog(const rulec::Model& model, Lineage& lineage);

  bool allow(const RewriteEvent& event) override;
  void erasing(const rulec::Node& node) override;
  void applied(const RewriteEvent& event) override;

  /// Fills in the net change, with views that belong to `state`.
  void describe(ModelState& state, Report& report);

private:
  struct Fate {
    bool wasThere = false;
    const RuleInfo* addedBy = nullptr;
    const RuleInfo* removedBy = nullptr;
    /// Set for a node that was built. Unlike `Node::origin`, it goes back only to the start of this run.
    const rulec::Node* origin = nullptr;
  };
  struct PropertyFate {
    /// At the start of this run.
    std::optional<Word> before;
    const RuleInfo* changedBy = nullptr;
  };

  Fate& fateOf(const rulec::Node& node);
  void noteBuilt(const RewriteEvent& event);
  void noteProperties(const rulec::Value& value, const rulec::Value& before);
  void describeProperties(ModelState& state, rulec::Value& value, Report& report) const;

  const rulec::Model& model_;
  Lineage& lineage_;
  std::vector<const rulec::Node*> before_;
  std::vector<Fate> fates_;
  /// By value and the id of the name.
  llvm::DenseMap<std::pair<const rulec::Value*, uint32_t>, PropertyFate> properties_;

  // Of the rewrite under way.
  const RuleInfo* rule_ = nullptr;
  /// The values whose properties it may change, each with a copy from before.
  std::vector<std::pair<const rulec::Value*, rulec::Value>> watched_;
};

} // namespace rulec::api::detail
