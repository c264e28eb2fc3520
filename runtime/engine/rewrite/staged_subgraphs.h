// The subgraphs that an attempt has made for its staged nodes.
//
// Their nodes are live, so what they capture would count them among its readers, and a rule could tell that
// an earlier choice had built one in vain. So between the steps that work on them, they are disconnected:
// each use of an outer value is left empty.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/ADT/ScopeExit.h>

namespace rulec {

/// Which copy stands for which original, at any depth.
struct Copies {
  llvm::DenseMap<const Value*, Value*> values;
  llvm::DenseMap<const Graph*, Graph*> subgraphs;
};

/// A copy of the nodes of `source`. Its inputs have their operands for copies.
struct Inlining {
  const Graph* source = nullptr;
  Copies copies;
};

class StagedSubgraphs {
public:
  /// An empty subgraph, which is connected until the next `disconnect`.
  Graph& create(Graph& parent);
  /// The staged nodes that `values` need, each after those that it reads, with their subgraphs connected. The
  /// search stops at ops whose id is below `firstId`.
  std::vector<Node*> connect(llvm::ArrayRef<Value*> values, uint32_t firstId = 0);
  /// Spares those that a live node has adopted meanwhile.
  void disconnect();
  [[nodiscard]] auto disconnectAtExit() {
    return llvm::scope_exit([this] { disconnect(); });
  }

  bool empty() const { return all_.empty(); }
  /// Frees what is in those that have no owner.
  void clear();

  /// The latest since a subgraph was started. That subgraph may turn out to be a new version of the source.
  std::optional<Inlining> lastInlining;

private:
  using Captures = std::vector<std::pair<Use*, Value*>>;

  void connect(Graph& subgraph);

  std::vector<Graph*> all_;
  std::vector<Graph*> connected_;
  llvm::DenseMap<const Graph*, Captures> disconnected_;
};

} // namespace rulec
