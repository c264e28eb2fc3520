#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// What a rewrite is about to do to a graph, which it has not touched yet.
struct PlannedChange {
  /// The nodes that will join the graph.
  llvm::ArrayRef<Node*> built;
  /// The nodes that will leave it, or never join it.
  llvm::ArrayRef<Node*> dropped;
  /// The values that hand readers over to others.
  llvm::ArrayRef<const Value*> replaced;
  /// The values that will have more uses than they have now.
  llvm::ArrayRef<const Value*> gaining;
  llvm::function_ref<const Value*(const Use&)> valueAfter;
  llvm::function_ref<int64_t(const Value&)> useCountAfter;
};

} // namespace rulec
