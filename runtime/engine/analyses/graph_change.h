#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

struct Replacement {
  Value* old;
  Value* substitute;
};

/// A rewrite that has passed every check.
struct RewriteSummary {
  llvm::ArrayRef<Node*> matched;
  /// In an order in which they can run.
  llvm::ArrayRef<Node*> built;
  llvm::ArrayRef<Replacement> replacements;
};

/// What a rewrite did to nodes and values besides building and erasing them. Some may be gone by now.
struct RewriteEffects {
  /// The operand slots that now hold another value.
  llvm::ArrayRef<Use*> movedUses;
  /// Whether type inference can tell any of those values from the one before.
  bool movesToOtherType = false;
  /// The values that gained or lost a reader.
  llvm::ArrayRef<Value*> recounted;
  /// The values that took over a better type.
  llvm::ArrayRef<Value*> refined;
};

} // namespace rulec
