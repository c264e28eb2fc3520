// What an analysis knows of each node or value. These tables go by ids, since nodes that are close in a graph
// mostly are close in their ids too, whereas a hash table would miss the cache each time.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <memory>
#include <vector>

namespace rulec {

/// An entry is `T()` until it is set, and never moves. Ranges of ids in which none is set take no memory.
template <typename T> class NodeTable {
public:
  T lookup(const Node& node) const {
    const size_t page = node.id() / pageSize;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[node.id() % pageSize] : T();
  }

  T& operator[](const Node& node) {
    const size_t page = node.id() / pageSize;
    if (page >= pages_.size() || !pages_[page]) [[unlikely]]
      addPage(page);
    return (*pages_[page])[node.id() % pageSize];
  }

  /// Gives the entry, and resets it.
  T take(const Node& node) { return lookup(node) == T() ? T() : std::exchange((*this)[node], T()); }

  /// Whether no entry was ever set.
  bool empty() const { return pages_.empty(); }

private:
  static constexpr size_t pageSize = 1024;
  using Page = std::array<T, pageSize>;

  void addPage(size_t page) {
    pages_.resize(std::max(pages_.size(), page + 1));
    pages_[page] = std::make_unique<Page>();
  }

  std::vector<std::unique_ptr<Page>> pages_;
};

/// Likewise, but an entry may move when another is set. Few nodes have several results.
template <typename T> class ValueTable {
public:
  T lookup(const Value& value) const {
    return isFirst(value) ? firstResults_.lookup(*value.producer()) : laterResults_.lookup(keyOf(value));
  }
  T& operator[](const Value& value) {
    return isFirst(value) ? firstResults_[*value.producer()] : laterResults_[keyOf(value)];
  }
  T take(const Value& value) { return lookup(value) == T() ? T() : std::exchange((*this)[value], T()); }

private:
  using Key = std::pair<uint32_t, uint32_t>;

  static bool isFirst(const Value& value) { return &value == value.producer()->result(); }
  static Key keyOf(const Value& value) { return {value.producer()->id(), value.position()}; }

  NodeTable<T> firstResults_;
  llvm::DenseMap<Key, T> laterResults_;
};

} // namespace rulec
