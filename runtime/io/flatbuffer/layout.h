// Which field sits in which slot of a FlatBuffer format's tables, and what it holds.
#pragma once

#include "runtime/ir/schema.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::flatbuffer {

enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64 };

size_t sizeOf(Scalar scalar);
inline bool isFloat(Scalar scalar) { return scalar >= Scalar::F32; }

/// A scalar is at hand as a word: a `double` if it is a float, else an `int64_t`.
Word loadScalar(Scalar scalar, const char* bytes);
void storeScalar(Scalar scalar, Word word, char* bytes);

/// An enum, or the members of a union, which are named after their tables.
struct Choices {
  Enumeration names;
  /// One for each name.
  std::vector<int64_t> numbers;

  /// Empty if the number has none.
  llvm::StringRef nameOf(int64_t number) const;
  std::optional<int64_t> numberOf(llvm::StringRef name) const;
};

struct TableLayout;

struct UnionLayout {
  Choices tags;
  /// One for each tag.
  std::vector<const TableLayout*> tables;

  /// Null if there is no such member.
  const TableLayout* tableOf(int64_t tag) const;
};

enum class FieldKind : uint8_t { Scalar, String, Table, Union, Scalars, Strings, Tables };

struct Field {
  llvm::StringRef name;
  FieldKind kind = FieldKind::Scalar;
  /// Of a `Scalar`, or of the elements of `Scalars`.
  Scalar scalar = Scalar::U8;
  /// The tag of a union is in the slot before.
  uint16_t slot = 0;
  /// Its place in `TableLayout::fields`.
  uint16_t index = 0;
  /// What the elements of `Scalars` are aligned to, if more than their size.
  uint16_t alignment = 1;
  Word defaultValue{};

  const Choices* choices = nullptr;
  const TableLayout* table = nullptr;
  const UnionLayout* members = nullptr;
};

struct TableLayout {
  llvm::StringRef name;
  std::vector<Field> fields;
  /// Retired slots count too.
  uint16_t slotCount = 0;

  /// Null if there is no such field.
  const Field* find(llvm::StringRef field) const;
};

/// All the tables of one format.
class Layout {
public:
  /// `description` is the output of scripts/tables/layout.py, which defines its syntax. It is trusted, and
  /// must outlive the layout.
  explicit Layout(llvm::StringRef description);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  /// Each is null if there is no such definition.
  const TableLayout* table(llvm::StringRef name) const;
  const UnionLayout* unionOf(llvm::StringRef name) const;
  const Choices* choices(llvm::StringRef name) const;

private:
  Field parseField(llvm::StringRef text) const;
  void define(llvm::ArrayRef<llvm::StringRef> words);

  llvm::StringMap<TableLayout> tables_;
  llvm::StringMap<UnionLayout> unions_;
  llvm::StringMap<Choices> enums_;
};

} // namespace rulec::flatbuffer
