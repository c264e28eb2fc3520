#pragma once

#include "runtime/engine/analyses/graph_change.h"

namespace rulec {

class LocalRewrite;

/// A rewrite that has passed every check.
struct RewriteSummary {
  llvm::ArrayRef<Node*> matched;
  /// In an order in which they can run.
  llvm::ArrayRef<Node*> built;
  llvm::ArrayRef<Replacement> replacements;
  llvm::ArrayRef<PropertyChange> propertyChanges;
  /// It adds, moves and removes no node after the first matched one.
  bool isLocal = false;
};

/// How a `MatchContext` reports to the driver, which knows what rule is being tried, and where.
class RewriteListener {
public:
  enum class Fault : uint8_t { InvalidNode, TypeDiffers, Cycle };

  virtual ~RewriteListener() = default;

  virtual void rejected(Fault fault, llvm::StringRef reason) = 0;
  /// Called before the graph changes. False vetoes the rewrite.
  virtual bool allow(const RewriteSummary& rewrite) = 0;
  virtual void erasing(const Node& node) = 0;
  /// The analyses know of the change already.
  virtual void applied(const RewriteSummary& rewrite, const GraphChange& change) = 0;
  /// Offers a rewrite of which no analysis needs to hear. True if the listener has applied it with news of
  /// its own, in place of the three calls above.
  virtual bool applyQuietly(LocalRewrite& /*rewrite*/) { return false; }
};

/// For a context that runs result types or bodies, which the checker lets commit nothing.
class NoRewrites : public RewriteListener {
  void rejected(Fault /*fault*/, llvm::StringRef /*reason*/) override {}
  bool allow(const RewriteSummary& /*rewrite*/) override { return false; }
  void erasing(const Node& /*node*/) override {}
  void applied(const RewriteSummary& /*rewrite*/, const GraphChange& /*change*/) override {}
};

} // namespace rulec
