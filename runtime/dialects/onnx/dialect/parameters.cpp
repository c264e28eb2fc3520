#include "runtime/dialects/onnx/dialect/parameters.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::onnx_format {
namespace {

void setDefault(Parameter& parameter, const ParameterNote::Default& value, Arena& arena) {
  if (const auto* truth = std::get_if<bool>(&value))
    parameter.fixedDefault = toWord(*truth);
  else if (const auto* integer = std::get_if<int>(&value))
    parameter.fixedDefault = toWord<int64_t>(*integer);
  else if (const auto* real = std::get_if<double>(&value))
    parameter.fixedDefault = toWord(*real);
  else if (const auto* dtype = std::get_if<DType>(&value))
    parameter.fixedDefault = toWord(*dtype);
  else if (const auto* text = std::get_if<const char*>(&value))
    parameter.fixedDefault = toWord(Text::copy(arena, *text));
  else if (const auto* tensor = std::get_if<const Tensor* (*)()>(&value))
    parameter.fixedDefault = toWord((*tensor)());
  else if (const auto* computed = std::get_if<Parameter::ComputedDefault>(&value))
    parameter.computedDefault = *computed;
}

Parameter& addMissing(OpSchema& schema, Name name, const ParameterNote& note, Arena& arena) {
  Parameter& missing = schema.parameters.emplace_back();
  missing.name = name;
  missing.storage = Storage::Missing;
  missing.presence = Presence::Optional;
  setDefault(missing, note.ofMissing, arena);
  return missing;
}

void applyNote(OpSchema& schema, Name name, const ParameterNote& note, Arena& arena) {
  const Name formerName(note.formerName);
  const auto found = llvm::find_if(
      schema.parameters, [&](const Parameter& each) { return each.name == name || each.name == formerName; });
  Parameter& parameter = found != schema.parameters.end() ? *found : addMissing(schema, name, note, arena);
  parameter.alias = parameter.name == name ? formerName : name;
  // ONNX states the type of an attribute.
  if (parameter.storage != Storage::Attribute)
    parameter.kind = note.kind;
  parameter.isOneElementVector = note.isOneElementVector && parameter.storage == Storage::Operand;
  if (parameter.presence == Presence::Optional && !parameter.hasDefault())
    setDefault(parameter, note.documented, arena);
}

} // namespace

void completeSchema(OpSchema& schema, const OpRecord& record, Arena& arena) {
  schema.isCommutative = record.has(commutes);
  schema.isDeterministic = !record.has(drawsRandomNumbers);
  for (const ParameterNote& note : record.parameters)
    for (const llvm::StringRef name : llvm::split(note.names, ' '))
      applyNote(schema, Name(name), note, arena);
}

} // namespace rulec::onnx_format
