#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/xxhash.h>

namespace rulec::onnx_format {

/// The values of one graph, by name. In a large graph each look-up is a cache miss, so the table is kept
/// small, and is not asked for the value that most nodes read: the one defined last.
class Scope {
public:
  void reserve(size_t count) { entries_.reserve(count); }

  Value* find(llvm::StringRef name) const {
    if (last_ && last_->name == name)
      return last_;
    const auto found = entries_.find_as(Key{name, hashOf(name)});
    return found == entries_.end() ? nullptr : found->value;
  }

  /// False if the value's name is taken.
  bool insert(Value& value) {
    last_ = &value;
    const Key key{value.name, hashOf(value.name)};
    return entries_.insert_as(Entry{&value, key.hash}, key).second;
  }

private:
  struct Key {
    llvm::StringRef name;
    unsigned hash;
  };
  struct Entry {
    Value* value;
    /// Never 0 or 1, which mark the slots without a value.
    unsigned hash;
  };
  struct EntryInfo {
    static Entry getEmptyKey() { return {nullptr, 0}; }
    static Entry getTombstoneKey() { return {nullptr, 1}; }
    static unsigned getHashValue(const auto& keyOrEntry) { return keyOrEntry.hash; }
    static bool isEqual(Entry a, Entry b) { return a.value == b.value && a.hash == b.hash; }
    static bool isEqual(const Key& key, Entry entry) {
      return key.hash == entry.hash && key.name == entry.value->name;
    }
  };

  static unsigned hashOf(llvm::StringRef name) { return llvm::xxh3_64bits(name) | 1U << 31; }

  llvm::DenseSet<Entry, EntryInfo> entries_;
  Value* last_ = nullptr;
};

} // namespace rulec::onnx_format
