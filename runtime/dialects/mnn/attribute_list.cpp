#include "runtime/dialects/mnn/attribute_list.h"

#include "runtime/dialects/mnn/blob.h"
#include "runtime/support/error.h"

namespace rulec::mnn_format {
namespace {

struct Column {
  llvm::StringRef field;
  ArgumentKind kind;

  Name name() const { return Name(("attr." + field).str()); }
};

constexpr Column columns[] = {{"key", ArgumentKind::Str}, {"s", ArgumentKind::Str},
                              {"i", ArgumentKind::Int},   {"b", ArgumentKind::Bool},
                              {"f", ArgumentKind::Float}, {"tensor", ArgumentKind::Tensor}};

Word readCell(const Table& row, const Column& column, Model& model) {
  switch (column.kind) {
  case ArgumentKind::Str:
    return toWord(Text::copy(model.arena(), row.bytes(column.field)));
  case ArgumentKind::Bool:
    return toWord(row.integer(column.field) != 0);
  case ArgumentKind::Tensor:
    return toWord(model.save(elementsIn(row.table(column.field))));
  default:
    return row.word(column.field);
  }
}

llvm::Error writeCell(Table& row, const Column& column, Word word, Arena& arena) {
  if (column.kind == ArgumentKind::Int && !llvm::isInt<32>(fromWord<int64_t>(word)))
    return failure("{} is out of range", fromWord<int64_t>(word));
  if (column.kind == ArgumentKind::Tensor) {
    llvm::Expected<Table*> blob = toBlob(*fromWord<const Tensor*>(word), arena);
    if (!blob)
      return blob.takeError();
    row.setTable(column.field, **blob);
  } else if (column.kind == ArgumentKind::Str) {
    row.setBytes(column.field, fromWord<Text>(word).str());
  } else {
    row.setWord(column.field, word);
  }
  return llvm::Error::success();
}

llvm::Error writeColumn(Table& parameters, const Column& column, List<Word> cells, Model& model,
                        Arena& arena) {
  llvm::SmallVector<const Table*> rows(parameters.tables("attr"));
  if (!parameters.has("attr")) {
    // The schema requires a key, though importers leave it out.
    Table& blank = Table::create(layoutOf("Attribute"), arena);
    blank.setBytes("key", "");
    rows.assign(cells.size(), &blank);
  }
  if (rows.size() != cells.size())
    return failure("it has {} elements, and the other lists of `attr` have {}", cells.size(), rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (sameArgument(column.kind, cells[i], readCell(*rows[i], column, model)))
      continue;
    Table& row = rows[i]->copy(arena);
    if (llvm::Error error = writeCell(row, column, cells[i], arena))
      return error;
    rows[i] = &row;
  }
  parameters.setTables("attr", rows, arena);
  return llvm::Error::success();
}

} // namespace

std::vector<Parameter> attributeListParameters() {
  std::vector<Parameter> parameters;
  for (const Column& column : columns) {
    Parameter& parameter = parameters.emplace_back();
    parameter.name = column.name();
    parameter.kind = listKind(column.kind);
    parameter.storage = Storage::Attribute;
    parameter.presence = Presence::Optional;
  }
  return parameters;
}

void readAttributeList(const Table& parameters, Model& model, llvm::SmallVectorImpl<Attribute>& attributes) {
  if (!parameters.has("attr"))
    return;
  const llvm::ArrayRef<const Table*> rows = parameters.tables("attr");
  for (const Column& column : columns) {
    const auto cells = List<Word>::generate(model.arena(), rows.size(),
                                            [&](size_t i) { return readCell(*rows[i], column, model); });
    attributes.push_back({column.name(), listKind(column.kind), toWord(cells)});
  }
}

llvm::Error writeAttributeList(const Node& node, Table& parameters, Arena& arena) {
  for (const Column& column : columns) {
    const Attribute* list = node.attribute(column.name());
    if (!list)
      continue;
    if (list->kind != listKind(column.kind))
      return failure("the argument `{}` has the wrong type", list->name);
    if (llvm::Error error =
            writeColumn(parameters, column, list->as<List<Word>>(), node.graph()->model(), arena))
      return failure("the argument `{}` cannot be stored: {}", list->name, llvm::toString(std::move(error)));
  }
  return llvm::Error::success();
}

bool mayHoldBareBlobs(const Table& plugin) {
  return llvm::any_of(plugin.tables("attr"),
                      [](const Table* row) { return !row->has("key") && !row->has("tensor"); });
}

} // namespace rulec::mnn_format
