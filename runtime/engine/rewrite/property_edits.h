#pragma once

#include "runtime/engine/analyses/graph_change.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Error.h>

namespace rulec {

/// The properties that a rule sets on values that are in the graph already. Like the nodes that it builds,
/// they wait for the commit.
class PropertyEdits {
public:
  /// Drops what an earlier match has asked for.
  void reset(bool mayChangeInterface = false) {
    mayChangeInterface_ = mayChangeInterface;
    if (!empty())
      clear();
  }
  bool empty() const { return requests_.empty(); }
  /// The last word for a property counts. What it points at must last until the next `reset`.
  void add(Value& value, const Parameter& property, Word word) { requests_[{&value, &property}] = word; }

  /// Works out which of the edits change anything. Fails if one of those is not allowed.
  llvm::Error resolve();
  llvm::ArrayRef<PropertyChange> changes() const { return changes_; }
  /// The values that change, each once.
  auto values() const { return llvm::make_first_range(otherProperties_); }

  /// Gives the values their new properties, or their old ones back.
  void toggle();

private:
  void clear();
  llvm::Error check(const Value& before, const Value& after) const;

  bool mayChangeInterface_ = false;
  llvm::SmallMapVector<std::pair<Value*, const Parameter*>, Word, 4> requests_;
  std::vector<PropertyChange> changes_;
  /// What `toggle` will give each value.
  llvm::SmallMapVector<Value*, List<const Attribute*>, 4> otherProperties_;
};

} // namespace rulec
