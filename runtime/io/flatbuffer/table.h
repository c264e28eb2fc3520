// A FlatBuffer as a tree that can be edited. Tables live in an arena. Strings and vectors of scalars are
// views, of the file or of the arena. A field that is absent stays apart from an empty or default one.
#pragma once

#include "runtime/io/flatbuffer/layout.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::flatbuffer {

/// A view of a vector of scalars, which may be unaligned.
struct Scalars {
  Scalar scalar = Scalar::U8;
  llvm::StringRef bytes;

  size_t size() const { return bytes.size() / sizeOf(scalar); }
  bool empty() const { return bytes.empty(); }
  Word word(size_t index) const { return loadScalar(scalar, bytes.data() + index * sizeOf(scalar)); }
  /// An element of a vector of integers.
  int64_t operator[](size_t index) const { return fromWord<int64_t>(word(index)); }
  llvm::SmallVector<int64_t> integers() const;
};

class Table {
public:
  /// A field of the table's layout, or the name of one. Reading a name that the layout lacks gives zero or
  /// empty, so that one reader can serve related formats. Writing one is a bug.
  struct Key {
    Key(const Field& field) : field(&field) {}
    Key(const char* name) : name(name) {}
    Key(llvm::StringRef name) : name(name) {}

    const Field* field = nullptr;
    llvm::StringRef name;
  };

  /// With no field set.
  static Table& create(const TableLayout& layout, Arena& arena);
  /// Shares the children of this table.
  Table& copy(Arena& arena) const;

  const TableLayout& layout() const { return *layout_; }
  bool has(Key key) const { return cell(key).isSet; }

  /// A scalar that is absent reads as its default.
  Word word(Key key) const;
  int64_t integer(Key key) const { return fromWord<int64_t>(word(key)); }
  double real(Key key) const { return fromWord<double>(word(key)); }
  /// Of a string or a vector of scalars.
  llvm::StringRef bytes(Key key) const;
  Scalars scalars(Key key) const;
  llvm::ArrayRef<llvm::StringRef> strings(Key key) const;
  llvm::ArrayRef<const Table*> tables(Key key) const;
  /// Of a table or a union; null if absent.
  const Table* table(Key key) const { return static_cast<const Table*>(cell(key).data); }
  /// Of a union; 0 for none. A file may give a tag without a table.
  int64_t tag(Key key) const { return static_cast<int64_t>(cell(key).number); }

  /// What is set without an arena must outlive the table. The others are copied.
  void clear(Key key) { set(key, {}); }
  void setWord(Key key, Word word) { set(key, {true, static_cast<uint64_t>(word), nullptr}); }
  void setInteger(Key key, int64_t number) { setWord(key, toWord(number)); }
  void setBytes(Key key, llvm::StringRef bytes) { set(key, {true, bytes.size(), bytes.data()}); }
  void setWords(Key key, llvm::ArrayRef<Word> words, Arena& arena);
  void setIntegers(Key key, llvm::ArrayRef<int64_t> numbers, Arena& arena);
  /// The list is copied, but not the characters.
  void setStrings(Key key, llvm::ArrayRef<llvm::StringRef> strings, Arena& arena);
  void setTables(Key key, llvm::ArrayRef<const Table*> tables, Arena& arena);
  /// For a union, the tag follows from the table.
  void setTable(Key key, const Table& table);
  /// Of a union, with no table.
  void setTag(Key key, int64_t tag) { set(key, {true, static_cast<uint64_t>(tag), nullptr}); }
  /// As in `other`, which has the same layout.
  void setFrom(Key key, const Table& other) { set(key, other.cell(key)); }

private:
  struct Cell {
    bool isSet = false;
    /// A scalar, a union's tag, or the length of `data`.
    uint64_t number = 0;
    const void* data = nullptr;
  };

  Table(const TableLayout& layout, Cell* cells) : layout_(&layout), cells_(cells) {}

  const Field* resolve(Key key) const { return key.field ? key.field : layout_->find(key.name); }
  Cell cell(Key key) const {
    const Field* field = resolve(key);
    return field ? cells_[field->index] : Cell{};
  }
  void set(Key key, Cell value) { cells_[resolve(key)->index] = value; }

  const TableLayout* layout_;
  Cell* cells_;
};

} // namespace rulec::flatbuffer
