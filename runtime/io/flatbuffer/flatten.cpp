#include "runtime/io/flatbuffer/flatten.h"

#include "runtime/io/flatbuffer/codec.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace rulec::flatbuffer {
namespace {

/// What one scalar or string of the field is to rules.
ArgumentKind elementKindOf(const Field& field) {
  if (field.choices || field.kind == FieldKind::String || field.kind == FieldKind::Strings)
    return ArgumentKind::Str;
  if (field.scalar == Scalar::Bool)
    return ArgumentKind::Bool;
  return isFloat(field.scalar) ? ArgumentKind::Float : ArgumentKind::Int;
}

DType dtypeOf(Scalar scalar) {
  constexpr std::array dtypes = {DType::Bool, DType::I8,  DType::U8,  DType::I16, DType::U16, DType::I32,
                                 DType::U32,  DType::I64, DType::U64, DType::F32, DType::F64};
  return dtypes[static_cast<size_t>(scalar)];
}

bool isPlain(const Field& field) {
  return field.kind == FieldKind::Scalar || field.kind == FieldKind::String;
}

bool isBytes(const Field& field) {
  return field.kind == FieldKind::Scalars && !field.choices &&
         (field.scalar == Scalar::I8 || field.scalar == Scalar::U8);
}

bool isBlank(const Table& table) {
  return llvm::none_of(table.layout().fields, [&](const Field& field) { return table.has(field); });
}

Word toArgument(const Field& field, Word scalar, Arena& arena) {
  const auto number = fromWord<int64_t>(scalar);
  if (!field.choices)
    return field.scalar == Scalar::Bool ? toWord(number != 0) : scalar;
  const llvm::StringRef name = field.choices->nameOf(number);
  return toWord(Text::copy(arena, name.empty() ? std::to_string(number) : name.str()));
}

llvm::Expected<Word> toScalar(const Field& field, Word argument) {
  if (isFloat(field.scalar))
    return argument;
  if (field.scalar == Scalar::Bool)
    return toWord<int64_t>(fromWord<bool>(argument));
  auto number = fromWord<int64_t>(argument);
  if (field.choices) {
    const llvm::StringRef name = fromWord<Text>(argument).str();
    if (const std::optional<int64_t> known = field.choices->numberOf(name))
      number = *known;
    else if (!llvm::to_integer(name, number, 10))
      return failure("{} has no member `{}`", field.choices->names.name, name);
  }
  char stored[8];
  storeScalar(field.scalar, toWord(number), stored);
  if (loadScalar(field.scalar, stored) != toWord(number))
    return failure("{} is out of range", number);
  return toWord(number);
}

Word readPlain(const Table& table, const Field& field, Arena& arena) {
  if (field.kind == FieldKind::Scalar)
    return toArgument(field, table.word(field), arena);
  return toWord(Text::copy(arena, table.bytes(field)));
}

llvm::Error writePlain(Table& table, const Field& field, Word argument) {
  if (field.kind != FieldKind::Scalar) {
    table.setBytes(field, fromWord<Text>(argument).str());
    return llvm::Error::success();
  }
  llvm::Expected<Word> scalar = toScalar(field, argument);
  if (!scalar)
    return scalar.takeError();
  table.setWord(field, *scalar);
  return llvm::Error::success();
}

llvm::Error writeScalars(Table& table, const Field& field, List<Word> arguments, Arena& arena) {
  llvm::SmallVector<Word> scalars;
  for (const Word argument : arguments)
    if (llvm::Error error = toScalar(field, argument).moveInto(scalars.emplace_back()))
      return error;
  table.setWords(field, scalars, arena);
  return llvm::Error::success();
}

llvm::Error writeColumn(Table& table, const Field& vector, const Field& field, List<Word> column,
                        Arena& arena) {
  if (!table.has(vector)) {
    llvm::SmallVector<const Table*> rows(column.size());
    for (const Table*& row : rows)
      row = &Table::create(*vector.table, arena);
    table.setTables(vector, rows, arena);
  }
  const llvm::ArrayRef<const Table*> rows = table.tables(vector);
  if (rows.size() != column.size())
    return failure("it has {} elements, and the other lists of `{}` have {}", column.size(), vector.name,
                   rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    if (llvm::Error error = writePlain(const_cast<Table&>(*rows[i]), field, column[i]))
      return error;
  return llvm::Error::success();
}

/// Of a table that is being built, and so owns its children.
Table& childOf(Table& table, const Field& field, Arena& arena) {
  if (!table.has(field))
    table.setTable(field, Table::create(*field.table, arena));
  return const_cast<Table&>(*table.table(field));
}

} // namespace

Flattening::Flattening(const TableLayout& layout, Choose choose) : layout_(&layout) {
  addFields(layout, "", {}, choose);
}

void Flattening::addFields(const TableLayout& layout, const std::string& prefix,
                           llvm::ArrayRef<const Field*> outer, Choose choose) {
  for (const Field& field : layout.fields) {
    const std::string name = prefix + field.name.str();
    const Exposure exposure = choose ? choose(name, field) : Exposure::Natural;
    if (exposure == Exposure::Hidden)
      continue;
    const bool isNatural = exposure == Exposure::Natural;
    llvm::SmallVector<const Field*> path(outer);
    path.push_back(&field);

    if (exposure == Exposure::Tensor) {
      add(name, Form::Tensor, path);
    } else if (isNatural && field.kind == FieldKind::Scalar) {
      add(name, Form::Scalar, path);
    } else if (isNatural && field.kind == FieldKind::Scalars && !isBytes(field)) {
      add(name, Form::Scalars, path);
    } else if (isNatural && (field.kind == FieldKind::String || field.kind == FieldKind::Strings)) {
      add(name, field.kind == FieldKind::String ? Form::Text : Form::Texts, path);
    } else if (isNatural && field.kind == FieldKind::Table && !llvm::is_contained(outer, &field)) {
      add(name, Form::Presence, path);
      addFields(*field.table, name + ".", path, choose);
    } else if (isNatural && field.kind == FieldKind::Tables && llvm::all_of(field.table->fields, isPlain)) {
      for (const Field& column : field.table->fields) {
        path.push_back(&column);
        add(name + "." + column.name.str(), Form::Column, path);
        path.pop_back();
      }
    } else {
      add(name, Form::Encoded, path);
    }
  }
}

void Flattening::add(llvm::StringRef name, Form form, llvm::ArrayRef<const Field*> path) {
  const Field& field = *path.back();
  places_.push_back({form, llvm::SmallVector<const Field*, 2>(path)});
  Parameter& parameter = parameters_.emplace_back();
  parameter.name = Name(name);
  parameter.storage = Storage::Attribute;
  parameter.presence = Presence::Optional;
  if (form == Form::Tensor || form == Form::Encoded || form == Form::Presence) {
    parameter.kind = form == Form::Tensor ? ArgumentKind::Tensor : ArgumentKind::Opaque;
    return;
  }
  const ArgumentKind element = elementKindOf(field);
  parameter.kind = form == Form::Scalar || form == Form::Text ? element : listKind(element);
  parameter.enumeration = field.choices ? &field.choices->names : nullptr;
  if (form == Form::Scalar)
    parameter.fixedDefault = toArgument(field, field.defaultValue, *defaults_);
}

std::optional<Word> Flattening::read(const Place& place, const Table& owner, Model& model) {
  Arena& arena = model.arena();
  const Field& field = *place.path.back();
  const auto listOf = [&](size_t size, auto element) {
    return toWord(List<Word>::generate(arena, size, element));
  };
  switch (place.form) {
  case Form::Scalar:
  case Form::Text:
    return readPlain(owner, field, arena);
  case Form::Scalars: {
    const Scalars scalars = owner.scalars(field);
    return listOf(scalars.size(), [&](size_t i) { return toArgument(field, scalars.word(i), arena); });
  }
  case Form::Texts: {
    const llvm::ArrayRef<llvm::StringRef> texts = owner.strings(field);
    return listOf(texts.size(), [&](size_t i) { return toWord(Text::copy(arena, texts[i])); });
  }
  case Form::Tensor: {
    const auto count = static_cast<int64_t>(owner.scalars(field).size());
    return toWord(model.save(Tensor::view(dtypeOf(field.scalar), {count}, owner.bytes(field))));
  }
  case Form::Encoded: {
    Table& alone = Table::create(owner.layout(), arena);
    alone.setFrom(field, owner);
    llvm::Expected<Encoded> encoded = Encoded::of(alone, "");
    // Only a field that repeats itself through overlapping offsets can outgrow its file. Nothing decodes the
    // empty text, so such a field cannot be forwarded unnoticed.
    if (!encoded) {
      llvm::consumeError(encoded.takeError());
      return toWord(Text());
    }
    return toWord(Text::copy(arena, encoded->str()));
  }
  case Form::Presence:
    return isBlank(*owner.table(field)) ? std::optional(toWord(Text())) : std::nullopt;
  case Form::Column: {
    const llvm::ArrayRef<const Table*> rows = owner.tables(*place.path.end()[-2]);
    return listOf(rows.size(), [&](size_t i) { return readPlain(*rows[i], field, arena); });
  }
  }
  llvm_unreachable("every form is covered");
}

void Flattening::flatten(const Table& table, Model& model,
                         llvm::SmallVectorImpl<Attribute>& attributes) const {
  for (const auto [parameter, place] : llvm::zip_equal(parameters_, places_)) {
    const llvm::ArrayRef<const Field*> path = place.pathToField();
    const Table* owner = &table;
    for (const Field* field : path.drop_back())
      owner = owner ? owner->table(*field) : nullptr;
    if (!owner || !owner->has(*path.back()))
      continue;
    if (const std::optional<Word> word = read(place, *owner, model))
      attributes.push_back({parameter.name, parameter.kind, *word});
  }
}

llvm::Error Flattening::write(const Place& place, Word word, Table& owner, Arena& arena) {
  const Field& field = *place.path.back();
  switch (place.form) {
  case Form::Scalar:
  case Form::Text:
    return writePlain(owner, field, word);
  case Form::Scalars:
    return writeScalars(owner, field, fromWord<List<Word>>(word), arena);
  case Form::Column:
    return writeColumn(owner, *place.path.end()[-2], field, fromWord<List<Word>>(word), arena);
  case Form::Texts: {
    llvm::SmallVector<llvm::StringRef> texts;
    for (const Text text : fromWord<List<Text>>(word))
      texts.push_back(text.str());
    owner.setStrings(field, texts, arena);
    break;
  }
  case Form::Tensor: {
    const Tensor& tensor = *fromWord<const Tensor*>(word);
    if (tensor.dtype() != dtypeOf(field.scalar))
      return failure("the tensor has the wrong dtype");
    owner.setBytes(field, tensor.bytes());
    break;
  }
  case Form::Encoded: {
    llvm::Expected<Decoded> alone = decode(fromWord<Text>(word).str(), owner.layout(), arena);
    if (!alone)
      return alone.takeError();
    owner.setFrom(field, *alone->root);
    break;
  }
  case Form::Presence:
    childOf(owner, field, arena);
    break;
  }
  return llvm::Error::success();
}

llvm::Expected<Table*> Flattening::unflatten(llvm::ArrayRef<Attribute> attributes, Arena& arena) const {
  Table& table = Table::create(*layout_, arena);
  for (const auto [parameter, place] : llvm::zip_equal(parameters_, places_)) {
    const Name name = parameter.name;
    const auto* attribute = llvm::find_if(attributes, [&](const Attribute& it) { return it.name == name; });
    if (attribute == attributes.end())
      continue;
    if (attribute->kind != parameter.kind)
      return failure("the argument `{}` has the wrong type", name);
    Table* owner = &table;
    for (const Field* field : place.pathToField().drop_back())
      owner = &childOf(*owner, *field, arena);
    if (llvm::Error error = write(place, attribute->value, *owner, arena))
      return failure("the argument `{}` cannot be stored: {}", name, llvm::toString(std::move(error)));
  }
  return &table;
}

} // namespace rulec::flatbuffer
