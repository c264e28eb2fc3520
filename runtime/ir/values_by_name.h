#pragma once

#include "runtime/ir/graph.h"
#include "runtime/support/huge_page_arena.h"

namespace rulec {

/// Finds values by their names. One that is renamed is found by neither name until it is inserted again.
///
/// In a large graph each look-up is a cache miss. So the table is small, can be told what will be asked, and
/// is not asked for the value that most nodes read: the one that came last.
class ValuesByName {
public:
  /// How many names ahead of the current one it pays to `prefetch`.
  static constexpr size_t lookahead = 16;

  void reserve(size_t count);
  void prefetch(llvm::StringRef name) const;

  Value* find(llvm::StringRef name) const;
  /// False if the value's name is taken.
  bool insert(Value& value);

private:
  struct Slot {
    uint32_t hash = 0;
    /// In `values_`, counted from 1. It is 0 in an empty slot.
    uint32_t number = 0;
  };

  size_t homeOf(uint32_t hash) const { return uint64_t{hash} * slots_.size() >> 32; }
  /// The index of the first slot from its home on that is empty or `matches`.
  template <typename Predicate> size_t probe(uint32_t hash, Predicate matches) const;
  size_t slotFor(llvm::StringRef name, uint32_t hash) const;

  HugePageVector<Slot> slots_;
  HugePageVector<Value*> values_;
};

} // namespace rulec
