#include "runtime/dialects/mnn/properties.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <cmath>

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

Name fixedFormatName() {
  static const Name name("hasFixedFormat");
  return name;
}

Name unsafeFusionName() {
  static const Name name("mayFuseWrongly");
  return name;
}

Name scaleName() {
  static const Name name("scale");
  return name;
}

void raiseFlag(Value& value, Name flag) {
  if (readProperty(value, flag) != toWord(true))
    setProperty(value, flag, ArgumentKind::Bool, toWord(true));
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
    for (const Name name : {fixedFormatName(), unsafeFusionName()}) {
      Parameter& flag = list.emplace_back();
      flag.name = name;
      flag.kind = ArgumentKind::Bool;
      flag.fixedDefault = toWord(false);
    }
    return list;
  }();
  return all;
}

llvm::ArrayRef<Parameter> quantizationProperties() {
  return properties().take_front(quantization().parameters().size());
}

llvm::ArrayRef<Parameter> derivedProperties() { return properties().take_back(2); }

void dropDerivedProperties(Value& value) {
  const auto kept = llvm::filter_to_vector(value.properties.array(), [](const Attribute* property) {
    return property->name != fixedFormatName() && property->name != unsafeFusionName();
  });
  value.properties = List<const Attribute*>::copy(value.producer()->graph()->model().arena(), kept);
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

bool hasFixedFormat(const Value& value) {
  const NodeKind kind = value.producer()->kind();
  return kind == NodeKind::Constant ||
         (kind == NodeKind::Op && readProperty(value, fixedFormatName()) == toWord(true));
}

void setFormatFixed(Value& value) { raiseFlag(value, fixedFormatName()); }

void setMayFuseWrongly(Value& value) { raiseFlag(value, unsafeFusionName()); }

double scaleOf(const Value& value) {
  return fromWord<double>(readProperty(value, scaleName()).value_or(Word{}));
}

bool mayBeRounded(const Value& value) { return scaleOf(value) != 0; }

void setScaleUnknown(Value& value) {
  setProperty(value, scaleName(), ArgumentKind::Float, toWord(std::nan("")));
}

bool isScaleUnknown(const Value& value) { return std::isnan(scaleOf(value)); }

bool propertiesAgree(const Value& old, const Value& substitute) {
  const bool areFormatsKnown = !formatOf(old).empty() && !formatOf(substitute).empty();
  if ((areFormatsKnown && formatOf(old) != formatOf(substitute)) || isScaleUnknown(old))
    return false;
  return llvm::all_of(quantization().parameters(), [&](const Parameter& field) {
    const std::optional<Word> left = readProperty(old, propertyFor(field.name));
    const std::optional<Word> right = readProperty(substitute, propertyFor(field.name));
    return left && right && sameArgument(field.kind, *left, *right);
  });
}

void readQuantization(const Table& info, Value& value) {
  llvm::SmallVector<Attribute> fields;
  quantization().flatten(info, value.producer()->graph()->model(), fields);
  for (const Attribute& field : fields)
    setProperty(value, propertyFor(field.name), field.kind, field.value);
  // The runtime asks only whether there is such a table.
  if (!mayBeRounded(value))
    setScaleUnknown(value);
}

llvm::Expected<const Table*> writeQuantization(const Value& value, Arena& arena) {
  llvm::SmallVector<Attribute> fields;
  for (const Attribute* property : value.properties)
    for (const Parameter& field : quantization().parameters())
      if (property->name == propertyFor(field.name) && !(field.name == scaleName() && isScaleUnknown(value)))
        fields.push_back({field.name, property->kind, property->value});
  if (fields.empty())
    return nullptr;
  return quantization().unflatten(fields, arena);
}

} // namespace rulec::mnn_format
