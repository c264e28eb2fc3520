// Where a rule nearly matches, and what stops it there.
#pragma once

#include "tools/inspect/explain/cause.h"

namespace rulec::explain {

/// The best try of a rule at a node that has the op of one of its roots.
struct Try {
  const Node* root = nullptr;
  /// As the node was called then.
  std::string place;
  probe::Stepper::Progress progress;
  /// Nothing if the rule would fire.
  std::optional<Cause> cause;
};

/// Tries rule number `rule` of `plan` at every node, in order, and changes nothing.
std::vector<Try> tryEverywhere(const plan::Plan& plan, unsigned rule, Model& model,
                               const OptionSettings& settings = {});

/// A note for each cause, nearest miss first, with a count and a few of the nodes. Past the first
/// `maxCauses`, a last note only counts.
std::vector<Diagnostic> describeMisses(llvm::ArrayRef<Try> tries, size_t maxCauses = 6);

} // namespace rulec::explain
