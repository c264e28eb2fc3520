#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec::api::detail {

/// What the built nodes of one model were made from. Only direct sources are stored: a list of all origins
/// with each node would take quadratic memory on a chain of rewrites.
class Lineage {
public:
  using SourcesId = size_t;

  /// The nodes that exist by now are origins to those that are built from here on.
  void beginCall() { ++call_; }
  SourcesId addSources(std::vector<const rulec::Node*> nodes);
  /// `original` is the node that it is a copy of, or null.
  void addNode(const rulec::Node& built, SourcesId sources, const rulec::Node* original);

  /// Oldest first; empty for a node that no rule has built.
  std::vector<const rulec::Node*> originsOf(const rulec::Node& node) const;

private:
  struct Birth {
    size_t call;
    SourcesId sources;
    const rulec::Node* original;
  };

  std::vector<std::vector<const rulec::Node*>> sources_;
  llvm::DenseMap<const rulec::Node*, Birth> births_;
  size_t call_ = 0;
};

} // namespace rulec::api::detail
