#include "runtime/engine/analyses/value_names.h"

namespace rulec {

llvm::StringRef ValueNames::of(const Value& value) {
  if (value.producer()->isLive())
    watchers_.add(*value.producer(), retries());
  return value.name;
}

/// Only a replaced value loses its name, and only one that has become an output gets another.
void ValueNames::update(const GraphChange& change) {
  for (const Replacement& replacement : change.replacements)
    watchers_.wake(*replacement.old->producer(), retries());
  for (const Rewiring& rewiring : change.rewired)
    if (rewiring.use->user()->kind() == NodeKind::Outputs)
      watchers_.wake(*rewiring.use->value()->producer(), retries());
}

} // namespace rulec
