#include "runtime/formats/mnn/properties.h"

namespace rulec::mnn_format {
namespace {

const flatbuffer::Flattening& quantization() {
  static const flatbuffer::Flattening instance(layoutOf("TensorQuantInfo"));
  return instance;
}

/// The properties are named after the fields, except that a value has a `type` already.
Name propertyFor(Name field) { return field.str() == "type" ? Name("quantizedType") : field; }

Name formatName() {
  static const Name name("format");
  return name;
}

} // namespace

llvm::ArrayRef<Parameter> properties() {
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> list = quantization().parameters();
    for (Parameter& property : list)
      property.name = propertyFor(property.name);
    Parameter& format = list.emplace_back();
    format.name = formatName();
    format.kind = ArgumentKind::Str;
    format.enumeration = &choices("MNN_DATA_FORMAT").names;
    static Arena arena;
    format.fixedDefault = toWord(Text::copy(arena, "UNKNOWN"));
    return list;
  }();
  return all;
}

llvm::StringRef formatOf(const Value& value) {
  const llvm::StringRef format =
      fromWord<Text>(readProperty(value, formatName()).value_or(toWord(Text()))).str();
  return format == "UNKNOWN" ? "" : format;
}

void setFormat(Value& value, llvm::StringRef format) {
  if (format.empty())
    return;
  Arena& arena = value.producer()->graph()->model().arena();
  setProperty(value, formatName(), ArgumentKind::Str, toWord(Text::copy(arena, format)));
}

bool propertiesAgree(const Value& a, const Value& b) {
  if (!formatOf(a).empty() && !formatOf(b).empty() && formatOf(a) != formatOf(b))
    return false;
  return llvm::all_of(properties().drop_back(), [&](const Parameter& property) {
    const std::optional<Word> left = readProperty(a, property.name);
    const std::optional<Word> right = readProperty(b, property.name);
    return left && right && sameArgument(property.kind, *left, *right);
  });
}

void readQuantization(const Table& info, Value& value) {
  llvm::SmallVector<Attribute> fields;
  quantization().flatten(info, value.producer()->graph()->model(), fields);
  for (const Attribute& field : fields)
    setProperty(value, propertyFor(field.name), field.kind, field.value);
}

llvm::Expected<const Table*> writeQuantization(const Value& value, Arena& arena) {
  llvm::SmallVector<Attribute> fields;
  for (const Attribute* property : value.properties)
    for (const Parameter& field : quantization().parameters())
      if (property->name == propertyFor(field.name))
        fields.push_back({field.name, property->kind, property->value});
  if (fields.empty())
    return nullptr;
  return quantization().unflatten(fields, arena);
}

} // namespace rulec::mnn_format
