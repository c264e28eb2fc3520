#pragma once

#include "runtime/engine/driver/driver.h"

#include <llvm/ADT/MapVector.h>

namespace rulec {

/// Stops a pass whose rules undo each other, or grow the graph without end.
class Budget {
public:
  /// For one pass, in proportion to the model as it is now.
  explicit Budget(const Model& model);

  void charge(const RuleInfo& rule, llvm::ArrayRef<Node*> built);
  bool isSpent() const { return rewrites_ > maxRewrites_ || builtSize_ > maxBuiltSize_; }
  size_t rewrites() const { return rewrites_; }

  /// Names the rules that were still firing towards the end.
  llvm::Error explain(llvm::StringRef pass) const;

private:
  size_t rewrites_ = 0;
  size_t maxRewrites_;
  /// Counted in operands and results, since one rewrite may build any number of them.
  size_t builtSize_ = 0;
  size_t maxBuiltSize_;
  /// The number of each rule's latest rewrite.
  llvm::MapVector<const RuleInfo*, size_t> lastRewrites_;
};

} // namespace rulec
