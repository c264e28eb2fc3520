#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

struct Replacement {
  Value* old;
  Value* substitute;
};

/// A property of a value that stays in the graph. The words live as long as the model.
struct PropertyChange {
  Value* value;
  const Parameter* property;
  /// Nothing if it was not set and has no default.
  std::optional<Word> before;
  Word after;
};

/// An operand slot that has been given another value.
struct Rewiring {
  Use* use;
  Value* former;
};

/// All that one rewrite, or the inference of one node, has just done to a model.
///
/// The first two lists include the nodes of subgraphs, so those of one that changed its owner are in both.
/// The later lists may name nodes and values that are gone by now.
struct GraphChange {
  /// The constants among them still have their elements.
  llvm::ArrayRef<Node*> removed = {};
  llvm::ArrayRef<Node*> added = {};
  /// The nodes that now stand earlier in their graph.
  llvm::ArrayRef<Node*> moved = {};
  llvm::ArrayRef<Replacement> replacements = {};
  llvm::ArrayRef<Rewiring> rewired = {};
  /// Whether type inference can tell any of the new operands from the former one.
  bool rewiresToOtherType = false;
  /// The values that gained or lost a reader.
  llvm::ArrayRef<Value*> recounted = {};
  /// The values that took on a better type, or other properties.
  llvm::ArrayRef<Value*> refined = {};
};

} // namespace rulec
