// Applies rule sets to a model until nothing fires.
#pragma once

#include "runtime/engine/driver/rule_set.h"
#include "runtime/engine/rewrite/rewrite_listener.h"
#include "runtime/ir/model.h"

namespace rulec {

class Host;

/// A rewrite that has been evaluated and checked.
struct RewriteEvent {
  using Replacement = rulec::Replacement;

  const RuleInfo& rule;
  /// The root at which the match began comes first.
  llvm::ArrayRef<Node*> matched;
  /// In an order in which they can run.
  llvm::ArrayRef<Node*> built;
  llvm::ArrayRef<Replacement> replacements;
  llvm::ArrayRef<PropertyChange> propertyChanges;
};

/// The one way to watch a run: statistics, traces, bisection.
class Observer {
public:
  virtual ~Observer() = default;

  /// False spares the run the next three calls, which cost as much as a simple rewrite does.
  virtual bool followsEachRewrite() const { return true; }
  /// Called before the graph changes. False vetoes the rewrite.
  virtual bool allow(const RewriteEvent& /*event*/) { return true; }
  virtual void applied(const RewriteEvent& /*event*/) {}
  /// Called just before a node that was left unread goes.
  virtual void erasing(const Node& /*node*/) {}
  /// At the end of a pass, for each rule that has fired in it.
  virtual void fired(const RuleInfo& /*rule*/, size_t /*times*/) {}
  /// The rule is faulty: what it would build at `root` is invalid, has another type or closes a cycle.
  virtual void rejected(const RuleInfo& /*rule*/, const Node& /*root*/, llvm::StringRef /*reason*/) {}
};

struct RunOptions {
  /// Names of rules and passes. A rule's own name counts for more than its pass's, and then disabling for
  /// more than enabling. A name that no rule set has is ignored.
  std::vector<std::string> enable;
  std::vector<std::string> disable;
  /// If set, this rule runs alone, even if its pass is optional.
  const RuleInfo* only = nullptr;
  Observer* observer = nullptr;
  /// Needed only if a rule that takes part calls a host function.
  Host* host = nullptr;
  /// Asked after each node, and within a long attempt. Once it is true it must stay so, and the run fails.
  llvm::function_ref<bool()> isCancelled = nullptr;
  /// Values for the `option` items of the rules. A name that no rule set has is ignored.
  OptionSettings settings = {};
  /// If not empty, this pass runs alone, even if it is optional. Its `with` clause still brings rules.
  llvm::StringRef onlyPass = {};
  /// False if the caller holds no node or value of the model, so that the memory of erased ones may be
  /// reused.
  bool holdsNodes = true;
};

/// Runs the passes of `ruleSets` in order. The model's types must have been inferred, and the sets must
/// outlive it if they declare ops or properties. Sets of other dialects are skipped. Fails if the passes
/// cannot be ordered, if an option has no one value, or if rules keep undoing each other; the model is valid
/// even then.
llvm::Error applyRules(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets, const RunOptions& options = {});

} // namespace rulec
