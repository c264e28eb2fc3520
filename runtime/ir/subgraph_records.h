// What a file says of a subgraph beyond the IR has to follow it into its copies, since runtimes go by
// declared types that rulec does not believe.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// What a `FormatRecord` also is, if its format has subgraphs. The records of their values, inputs and
/// constants must be fit to share.
class SubgraphRecorder {
public:
  virtual ~SubgraphRecorder() = default;

  /// The record for a copy in another graph, where the file's names may mean something else.
  virtual const void* recordForMovedCopy(const Graph& original) = 0;
  /// The record for a copy in the same place that returns only the outputs at `positions`.
  virtual const void* recordForSelection(const Graph& original, llvm::ArrayRef<size_t> positions) = 0;
};

} // namespace rulec
