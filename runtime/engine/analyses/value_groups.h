#pragma once

#include "runtime/engine/analyses/pool.h"
#include "runtime/engine/analyses/side_tables.h"

#include <llvm/ADT/iterator.h>

namespace rulec {

/// Live values by their graph and a key, each group in the order of the graph.
///
/// Erasing compares nothing, so it is safe for a value that has gone or moved. All such values must be erased
/// before the next is inserted or found.
///
/// A large graph has about as many members as nodes, and most are alone in their groups. So each group is a
/// treap of small records, which takes a third of the memory of a `std::set` and no allocation.
class ValueGroups {
public:
  class Iterator : public llvm::iterator_facade_base<Iterator, std::forward_iterator_tag, Value*, ptrdiff_t,
                                                     void, Value*> {
  public:
    Iterator(const ValueGroups* groups, uint32_t member) : groups_(groups), member_(member) {}

    Value* operator*() const { return groups_->members_[member_].value; }
    Iterator& operator++() { // NOLINT(bugprone-derived-method-shadowing-base-method)
      member_ = groups_->neighbourOf(member_, Later);
      return *this;
    }
    bool operator==(const Iterator& other) const { return member_ == other.member_; }

  private:
    const ValueGroups* groups_;
    uint32_t member_;
  };

  /// A view, until the next change.
  struct Group {
    Iterator first;
    size_t size;

    Iterator begin() const { return first; }
    static Iterator end() { return {nullptr, 0}; }
    bool empty() const { return size == 0; }
  };

  static bool isEarlier(const Value* a, const Value* b) {
    return a->producer() == b->producer() ? a < b : a->producer()->isBefore(*b->producer());
  }

  /// Returns the value that follows it in the group, if any. A value may be in several groups.
  Value* insert(Value& value, uint64_t key);
  void erase(const Value& value) {
    if (firstMembers_.lookup(value) != 0)
      eraseMembers(value);
  }

  Group find(const Graph& graph, uint64_t key) const { return viewOf(findTree(graph, tagOf(graph, key))); }
  /// The last that it was put in; empty if there is none.
  Group groupOf(const Value& value) const { return viewOf(members_[firstMembers_.lookup(value)].tree); }

private:
  enum Side : uint8_t { Earlier, Later };

  /// A value in one group.
  struct Member {
    Value* value = nullptr;
    uint32_t tree = 0;
    uint32_t parent = 0;
    std::array<uint32_t, 2> children = {};
    /// The same value in another group.
    uint32_t next = 0;
    /// None is higher than its parent's. They are as good as random, which keeps the tree shallow.
    uint32_t priority = 0;
  };

  /// A group that is not empty.
  struct Tree {
    uint64_t tag = 0;
    uint32_t root = 0;
    /// The earliest member and the latest.
    std::array<uint32_t, 2> ends = {};
    /// A member near the last change. Rewrites go through a graph in order, so searches start there.
    uint32_t finger = 0;
    uint32_t size = 0;
    /// In its bucket.
    uint32_t next = 0;
  };

  /// Within one graph, different keys have different tags.
  static uint64_t tagOf(const Graph& graph, uint64_t key);
  size_t bucketOf(uint64_t tag) const { return (tag >> 32) & (buckets_.size() - 1); }
  uint32_t findTree(const Graph& graph, uint64_t tag) const;
  uint32_t addTree(uint64_t tag);
  void removeTree(uint32_t tree);
  Group viewOf(uint32_t tree) const { return {{this, trees_[tree].ends[Earlier]}, trees_[tree].size}; }

  Side sideOf(const Value& value, uint32_t member) const {
    return isEarlier(&value, members_[member].value) ? Earlier : Later;
  }
  /// The lowest member, from `finger` up, under which `value` belongs.
  uint32_t climb(uint32_t finger, const Value& value) const;
  uint32_t join(uint32_t tree, Value& value);
  void leave(uint32_t member);
  void eraseMembers(const Value& value);
  /// 0 at the end.
  uint32_t neighbourOf(uint32_t member, Side side) const;
  /// Where its parent, or its tree, names it.
  uint32_t& linkTo(uint32_t member);
  /// Makes it the parent of its parent, and keeps the order.
  void rotateUp(uint32_t member);

  Pool<Member> members_;
  Pool<Tree> trees_;
  /// A hash table of the trees, whose size is a power of two.
  HugePageVector<uint32_t> buckets_ = {0};
  ValueTable<uint32_t> firstMembers_;
  uint64_t joined_ = 0;
};

} // namespace rulec
