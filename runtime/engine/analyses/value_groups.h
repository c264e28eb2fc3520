#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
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
  ValueGroups(ValueGroups&&) noexcept = default;

  /// Returns the value that follows it in the group, if any. A value may be in several groups.
  Value* insert(Value& value, uint64_t key);
  void erase(const Value& value);

  /// Null if nothing was ever put in it.
  const Group* find(const Graph& graph, uint64_t key) const;
  /// The last that it was put in; null if there is none.
  const Group* groupOf(const Value& value) const;

private:
  /// Those of one value form a list. They are numbered from 1, so that 0 is none.
  struct Place {
    Group* group;
    Group::iterator position;
    uint32_t next;
  };

  /// An index into `firstPlaces_`; 0 if no result of the node was ever inserted.
  uint32_t slotOf(const Value& value) const;

  std::deque<Group> groups_;
  llvm::DenseMap<std::pair<const Graph*, uint64_t>, Group*> byKey_;
  /// From a value to its places without hashing, which in a large graph would miss the cache each time.
  /// `firstSlots_` goes by the id of a node, whose results have slots in a row.
  std::vector<uint32_t> firstSlots_;
  std::vector<uint32_t> firstPlaces_ = {0};
  std::vector<Place> places_ = {Place()};
};

} // namespace rulec
