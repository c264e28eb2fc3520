#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

#include <set>

namespace rulec {

/// Live values by their graph and a key, each group in the order of the graph.
///
/// Erasing compares nothing, so it is safe for a value that has gone or moved. All such values must be erased
/// before the next is inserted.
class ValueGroups {
public:
  struct IsEarlier {
    bool operator()(const Value* a, const Value* b) const {
      return a->producer() == b->producer() ? a < b : a->producer()->isBefore(*b->producer());
    }
  };
  using Group = std::set<Value*, IsEarlier>;

  ValueGroups() = default;
  /// A copy would point into the groups of the original.
  ValueGroups(ValueGroups&&) = default;

  /// Returns the value that follows it in the group, if any. A value may be in several groups.
  Value* insert(Value& value, uint64_t key);
  void erase(const Value& value);

  /// Null if it would be empty.
  const Group* find(const Graph& graph, uint64_t key) const;
  /// The first that it was put in; null if there is none.
  const Group* groupOf(const Value& value) const;

private:
  struct Place {
    uint64_t key;
    Group::iterator position;
  };

  llvm::DenseMap<std::pair<const Graph*, uint64_t>, Group> groups_;
  llvm::DenseMap<const Value*, llvm::SmallVector<Place, 1>> places_;
};

} // namespace rulec
