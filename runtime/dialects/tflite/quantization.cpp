#include "runtime/dialects/tflite/quantization.h"

#include "runtime/support/error.h"

namespace rulec::tflite_format {
namespace {

/// The first three are named after their fields.
enum Property : uint8_t { Scale, ZeroPoint, Axis, IsOpaque };

Parameter define(llvm::StringRef name, ArgumentKind kind, Word fallback) {
  Parameter property;
  property.name = Name(name);
  property.storage = Storage::Attribute;
  property.kind = kind;
  property.presence = Presence::Optional;
  property.fixedDefault = fallback;
  return property;
}

template <typename T> T get(const Value& value, Property which) {
  return fromWord<T>(*readProperty(value, quantizationProperties()[which].name));
}

void set(Value& value, Property which, Word word) {
  const Parameter& property = quantizationProperties()[which];
  setProperty(value, property.name, property.kind, word);
}

llvm::StringRef fieldOf(Property which) { return quantizationProperties()[which].name.str(); }

} // namespace

llvm::ArrayRef<Parameter> quantizationProperties() {
  static const Parameter properties[] = {
      define("scale", ArgumentKind::Floats, toWord(List<double>())),
      define("zero_point", ArgumentKind::Ints, toWord(List<int64_t>())),
      define("quantized_dimension", ArgumentKind::Int, toWord<int64_t>(0)),
      define("opaque_quantization", ArgumentKind::Bool, toWord(false)),
  };
  return properties;
}

bool hasOpaqueQuantization(const Value& value) { return get<bool>(value, IsOpaque); }
bool isQuantized(const Value& value) { return !get<List<double>>(value, Scale).empty(); }
bool isQuantizedPerAxis(const Value& value) { return get<List<double>>(value, Scale).size() > 1; }

bool scalesFitAxis(const Value& value) {
  const auto [scale, _, axis] = Quantization::of(value);
  if (scale.size() <= 1)
    return true;
  if (axis < 0 || !value.type.hasRank)
    return axis >= 0;
  const List<Dim> shape = value.type.shape;
  return std::cmp_less(axis, shape.size()) &&
         (!shape[axis].isNumber() || std::cmp_equal(shape[axis].value(), scale.size()));
}

Quantization Quantization::of(const Value& value) {
  return {get<List<double>>(value, Scale), get<List<int64_t>>(value, ZeroPoint), get<int64_t>(value, Axis)};
}

void Quantization::giveTo(Value& value) const {
  set(value, Scale, toWord(scale));
  set(value, ZeroPoint, toWord(zeroPoint));
  set(value, Axis, toWord(axis));
}

bool Quantization::operator==(const Quantization& other) const {
  return scale.array() == other.scale.array() && zeroPoint.array() == other.zeroPoint.array() &&
         (scale.size() <= 1 || axis == other.axis);
}

void readQuantization(const Table& tensor, Value& value, Arena& arena) {
  const Table* quantization = tensor.table("quantization");
  if (!quantization)
    return;
  for (const Property which : {Scale, ZeroPoint}) {
    const flatbuffer::Scalars numbers = quantization->scalars(fieldOf(which));
    if (!numbers.empty())
      set(value, which,
          toWord(List<Word>::generate(arena, numbers.size(), [&](size_t i) { return numbers.word(i); })));
  }
  if (quantization->integer(fieldOf(Axis)) != 0)
    set(value, Axis, quantization->word(fieldOf(Axis)));
  if (quantization->has("details"))
    set(value, IsOpaque, toWord(true));
}

llvm::Error writeQuantization(const Value& value, Table& tensor, Arena& arena) {
  const Table* old = tensor.table("quantization");
  if (hasOpaqueQuantization(value) != (old && old->has("details")))
    return failure("`opaque_quantization` comes from a file, and cannot be set");
  const auto isSet = [&](const Parameter& property) {
    return readUnlessDefault(value, property).has_value();
  };
  if (!old && llvm::none_of(quantizationProperties(), isSet))
    return llvm::Error::success();

  Table& quantization =
      old ? old->copy(arena) : Table::create(*tensor.layout().find("quantization")->table, arena);
  for (const Property which : {Scale, ZeroPoint}) {
    const auto numbers = get<List<Word>>(value, which);
    if (!numbers.empty() || !quantization.bytes(fieldOf(which)).empty())
      quantization.setWords(fieldOf(which), numbers.array(), arena);
  }
  if (quantization.word(fieldOf(Axis)) != get<Word>(value, Axis))
    quantization.setWord(fieldOf(Axis), get<Word>(value, Axis));
  tensor.setTable("quantization", quantization);
  return llvm::Error::success();
}

} // namespace rulec::tflite_format
