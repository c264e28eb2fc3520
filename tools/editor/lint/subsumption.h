#pragma once

#include "compiler/check/program.h"

namespace rulec::lint {

/// A rule, and the steps of its `let` and `when`.
struct GuardedRule {
  const check::Rule* rule = nullptr;
  llvm::ArrayRef<check::Step> guards;
};

/// Whether `general` gets as far as its `after` at every node at which `special` does. It is so if the ops of
/// the one lie among those of the other, and all that it asks of them the other asks too. False when in
/// doubt.
bool subsumes(const GuardedRule& general, const GuardedRule& special);

} // namespace rulec::lint
