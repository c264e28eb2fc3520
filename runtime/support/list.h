// Immutable, arena-allocated lists and strings that are one word wide.
#pragma once

#include "runtime/support/word.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>

#include <initializer_list>
#include <iterator>

namespace rulec {

using Arena = llvm::BumpPtrAllocator;

namespace detail {
inline constexpr Word emptyBlock[1] = {};
} // namespace detail

/// Points at a length followed by one word per element, so all lists share the layout of `List<Word>`.
template <typename T> class List {
public:
  class Iterator {
  public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = T;

    explicit Iterator(const Word* cell = nullptr) : cell_(cell) {}
    T operator*() const { return load(cell_); }
    Iterator& operator++() {
      ++cell_;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

  private:
    const Word* cell_;
  };

  List() = default;

  /// The list of `element(0)` to `element(size - 1)`.
  template <typename Fn> static List generate(Arena& arena, size_t size, Fn element) {
    Word* block = arena.Allocate<Word>(size + 1);
    block[0] = Word{size};
    for (size_t i = 0; i < size; ++i) {
      const Word word = toWord<T>(element(i));
      std::memcpy(block + 1 + i, &word, sizeof(Word));
    }
    return List(block);
  }
  static List copy(Arena& arena, llvm::ArrayRef<T> elements) {
    return generate(arena, elements.size(), [&](size_t i) { return elements[i]; });
  }

  size_t size() const { return static_cast<size_t>(block_[0]); }
  bool empty() const { return size() == 0; }
  T operator[](size_t index) const { return load(block_ + 1 + index); }
  Iterator begin() const { return Iterator(block_ + 1); }
  Iterator end() const { return Iterator(block_ + 1 + size()); }

  /// A view of elements that fill their words.
  llvm::ArrayRef<T> array() const {
    static_assert(sizeof(T) == sizeof(Word)); // NOLINT(*-sizeof-*)
    return {reinterpret_cast<const T*>(block_ + 1), size()};
  }

  /// Whether both are the same allocation, which for interned lists means equal.
  bool isSameAs(List other) const { return block_ == other.block_; }

private:
  explicit List(const Word* block) : block_(block) {}

  /// Cells are written and read as bytes, because one list is seen under several element types.
  static T load(const Word* cell) {
    Word word{};
    std::memcpy(&word, cell, sizeof(Word));
    return fromWord<T>(word);
  }

  const Word* block_ = detail::emptyBlock;
};

/// Points at a length followed by that many bytes.
class Text {
public:
  Text() = default;

  static Text copy(Arena& arena, llvm::StringRef bytes) {
    Word* block = arena.Allocate<Word>(1 + llvm::divideCeil(bytes.size(), sizeof(Word)));
    block[0] = Word{bytes.size()};
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(block + 1));
    return Text(block);
  }

  llvm::StringRef str() const {
    return {reinterpret_cast<const char*>(block_ + 1), static_cast<size_t>(block_[0])};
  }
  bool operator==(Text other) const { return str() == other.str(); }

private:
  explicit Text(const Word* block) : block_(block) {}

  const Word* block_ = detail::emptyBlock;
};

} // namespace rulec
