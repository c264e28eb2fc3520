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

/// How a `MatchContext` reports to the driver, which knows what rule is being tried, and where.
class RewriteListener {
public:
  enum class Fault : uint8_t { InvalidNode, TypeDiffers, Cycle };

  virtual ~RewriteListener() = default;

  virtual void rejected(Fault fault, llvm::StringRef reason) = 0;
  /// Called before the graph changes. False vetoes the rewrite.
  virtual bool allow(const RewriteSummary& rewrite) = 0;
  virtual void erasing(const Node& node) = 0;
  /// The constants that the rewrite erased still have their elements during this call.
  virtual void applied(const RewriteSummary& rewrite, const RewriteEffects& effects) = 0;
};

} // namespace rulec
