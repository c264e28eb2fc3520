#include "runtime/io/flatbuffer/table.h"

#include <memory>

namespace rulec::flatbuffer {

llvm::SmallVector<int64_t> Scalars::integers() const {
  llvm::SmallVector<int64_t> numbers(size());
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = (*this)[i];
  return numbers;
}

Table& Table::create(const TableLayout& layout, Arena& arena) {
  Cell* cells = arena.Allocate<Cell>(layout.fields.size());
  std::uninitialized_fill_n(cells, layout.fields.size(), Cell{});
  return *new (arena.Allocate<Table>()) Table(layout, cells);
}

Table& Table::copy(Arena& arena) const {
  Table& table = create(*layout_, arena);
  std::copy_n(cells_, layout_->fields.size(), table.cells_);
  return table;
}

Word Table::word(Key key) const {
  const Field* field = resolve(key);
  if (!field)
    return Word{};
  const Cell& value = cells_[field->index];
  return value.isSet ? Word{value.number} : field->defaultValue;
}

llvm::StringRef Table::bytes(Key key) const {
  const Cell value = cell(key);
  return {static_cast<const char*>(value.data), value.number};
}

Scalars Table::scalars(Key key) const {
  const Field* field = resolve(key);
  return field ? Scalars{field->scalar, bytes(*field)} : Scalars{};
}

llvm::ArrayRef<llvm::StringRef> Table::strings(Key key) const {
  const Cell value = cell(key);
  return {static_cast<const llvm::StringRef*>(value.data), value.number};
}

llvm::ArrayRef<const Table*> Table::tables(Key key) const {
  const Cell value = cell(key);
  return {static_cast<const Table* const*>(value.data), value.number};
}

void Table::setWords(Key key, llvm::ArrayRef<Word> words, Arena& arena) {
  const Field& field = *resolve(key);
  const size_t width = sizeOf(field.scalar);
  char* data = arena.Allocate<char>(words.size() * width);
  for (size_t i = 0; i < words.size(); ++i)
    storeScalar(field.scalar, words[i], data + i * width);
  setBytes(field, {data, words.size() * width});
}

void Table::setIntegers(Key key, llvm::ArrayRef<int64_t> numbers, Arena& arena) {
  setWords(key, llvm::to_vector(llvm::map_range(numbers, toWord<int64_t>)), arena);
}

void Table::setStrings(Key key, llvm::ArrayRef<llvm::StringRef> strings, Arena& arena) {
  set(key, {true, strings.size(), strings.copy(arena).data()});
}

void Table::setTables(Key key, llvm::ArrayRef<const Table*> tables, Arena& arena) {
  set(key, {true, tables.size(), static_cast<const void*>(tables.copy(arena).data())});
}

void Table::setTable(Key key, const Table& table) {
  const Field& field = *resolve(key);
  const int64_t tag = field.members ? *field.members->tags.numberOf(table.layout().name) : 0;
  set(field, {true, static_cast<uint64_t>(tag), &table});
}

} // namespace rulec::flatbuffer
