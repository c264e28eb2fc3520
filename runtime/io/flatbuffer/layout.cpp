#include "runtime/io/flatbuffer/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <bit>

namespace rulec::flatbuffer {
namespace {

static_assert(std::endian::native == std::endian::little, "scalars are copied as they lie in the file");

constexpr std::array<llvm::StringLiteral, 11> scalarNames = {"bool", "i8",  "u8",  "i16", "u16", "i32",
                                                             "u32",  "i64", "u64", "f32", "f64"};

template <typename T> T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T> const T* lookUp(const llvm::StringMap<T>& map, llvm::StringRef name) {
  const auto found = map.find(name);
  return found == map.end() ? nullptr : &found->second;
}

int64_t integerOf(llvm::StringRef text) {
  int64_t number = 0;
  llvm::to_integer(text, number, 10);
  return number;
}

/// A member without `=number` follows the one before it.
Choices parseChoices(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> members) {
  Choices choices{{name, {}}, {}};
  int64_t next = 0;
  for (const llvm::StringRef member : members) {
    const auto [spelling, number] = member.split('=');
    if (!number.empty())
      next = integerOf(number);
    choices.names.members.push_back(spelling);
    choices.numbers.push_back(next++);
  }
  return choices;
}

Word parseDefault(Scalar scalar, llvm::StringRef text) {
  if (!isFloat(scalar))
    return toWord(integerOf(text));
  double number = 0;
  llvm::to_float(text, number);
  return toWord<double>(scalar == Scalar::F32 ? static_cast<float>(number) : number);
}

} // namespace

size_t sizeOf(Scalar scalar) {
  constexpr std::array<uint8_t, 11> sizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<size_t>(scalar)];
}

Word loadScalar(Scalar scalar, const char* bytes) {
  switch (scalar) {
  case Scalar::I8:
    return toWord<int64_t>(load<int8_t>(bytes));
  case Scalar::I16:
    return toWord<int64_t>(load<int16_t>(bytes));
  case Scalar::I32:
    return toWord<int64_t>(load<int32_t>(bytes));
  case Scalar::F32:
    return toWord<double>(load<float>(bytes));
  default:
    Word word{};
    std::memcpy(&word, bytes, sizeOf(scalar));
    return word;
  }
}

void storeScalar(Scalar scalar, Word word, char* bytes) {
  if (scalar == Scalar::F32)
    word = toWord(static_cast<float>(fromWord<double>(word)));
  std::memcpy(bytes, &word, sizeOf(scalar));
}

llvm::StringRef Choices::nameOf(int64_t number) const {
  const auto found = llvm::find(numbers, number);
  return found == numbers.end() ? "" : names.members[found - numbers.begin()];
}

std::optional<int64_t> Choices::numberOf(llvm::StringRef name) const {
  const auto found = llvm::find(names.members, name);
  if (found == names.members.end())
    return std::nullopt;
  return numbers[found - names.members.begin()];
}

const TableLayout* UnionLayout::tableOf(int64_t tag) const {
  const auto found = llvm::find(tags.numbers, tag);
  return found == tags.numbers.end() ? nullptr : tables[found - tags.numbers.begin()];
}

const Field* TableLayout::find(llvm::StringRef field) const {
  const auto found = llvm::find_if(fields, [&](const Field& candidate) { return candidate.name == field; });
  return found == fields.end() ? nullptr : &*found;
}

Layout::Layout(llvm::StringRef description) {
  // All names come first, since definitions refer to each other in any order.
  std::vector<llvm::SmallVector<llvm::StringRef>> definitions;
  for (const llvm::StringRef definition : llvm::split(description.trim().rtrim(';'), ';')) {
    auto& words = definitions.emplace_back();
    llvm::SplitString(definition, words);
    if (words[0] == "table")
      tables_[words[1]].name = words[1];
    else if (words[0] == "union")
      unions_[words[1]].tags = parseChoices(words[1], llvm::ArrayRef(words).drop_front(2));
    else
      enums_[words[1]] = parseChoices(words[1], llvm::ArrayRef(words).drop_front(2));
  }
  for (const auto& words : definitions)
    define(words);
}

void Layout::define(llvm::ArrayRef<llvm::StringRef> words) {
  if (words[0] == "union") {
    UnionLayout& layout = unions_[words[1]];
    for (const llvm::StringRef member : layout.tags.names.members)
      layout.tables.push_back(table(member));
  }
  if (words[0] != "table")
    return;
  TableLayout& layout = tables_[words[1]];
  for (const llvm::StringRef word : words.drop_front(2)) {
    if (word != "_") {
      Field& field = layout.fields.emplace_back(parseField(word));
      layout.slotCount += field.kind == FieldKind::Union;
      field.slot = layout.slotCount;
      field.index = layout.fields.size() - 1;
    }
    ++layout.slotCount;
  }
}

Field Layout::parseField(llvm::StringRef text) const {
  const auto [name, afterName] = text.split(':');
  const auto [beforeDefault, defaultText] = afterName.split('=');
  const auto [fullType, alignment] = beforeDefault.split('@');
  const auto [type, enumName] = fullType.trim("[]").split('/');
  const bool isVector = fullType.starts_with("[");

  Field field;
  field.name = name;
  field.table = table(type);
  field.members = unionOf(type);
  if (field.members) {
    field.kind = FieldKind::Union;
  } else if (field.table) {
    field.kind = isVector ? FieldKind::Tables : FieldKind::Table;
  } else if (type == "str") {
    field.kind = isVector ? FieldKind::Strings : FieldKind::String;
  } else {
    field.kind = isVector ? FieldKind::Scalars : FieldKind::Scalar;
    field.scalar = static_cast<Scalar>(llvm::find(scalarNames, type) - scalarNames.begin());
    field.choices = choices(enumName);
    field.alignment = std::max<int64_t>(integerOf(alignment), 1);
    field.defaultValue = parseDefault(field.scalar, defaultText);
  }
  return field;
}

const TableLayout* Layout::table(llvm::StringRef name) const { return lookUp(tables_, name); }
const UnionLayout* Layout::unionOf(llvm::StringRef name) const { return lookUp(unions_, name); }
const Choices* Layout::choices(llvm::StringRef name) const { return lookUp(enums_, name); }

} // namespace rulec::flatbuffer
