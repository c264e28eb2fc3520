// A new subgraph that only inlines an old one and returns some of its outputs is the old one's successor: all
// that was said of that still holds. Private to this folder.
#pragma once

#include "runtime/engine/rewrite/staged_subgraphs.h"

namespace rulec::builtins {

/// Where each of `outputs` is among those of the inlined subgraph. Nothing unless the new subgraph, which has
/// `inputs` and is meant for `op`, is its successor.
std::optional<std::vector<size_t>> selectedOutputs(const Inlining& inlining, const Node& op,
                                                   llvm::ArrayRef<Value> inputs,
                                                   llvm::ArrayRef<Value*> outputs);

/// Gives `successor` the names, the input types and the records of the inlined subgraph. `moved` leads from
/// the staged copies to those in `successor`.
void succeed(Graph& successor, const Inlining& inlining, llvm::ArrayRef<size_t> positions,
             const Copies& moved);

} // namespace rulec::builtins
