#include "tools/inspect/probe/spell_word.h"

#include "runtime/engine/builtins/items.h"
#include "runtime/engine/builtins/optionals.h"
#include "runtime/io/printing/excerpt.h"
#include "runtime/io/printing/printer.h"
#include "runtime/io/printing/spelling.h"

namespace rulec::probe {
namespace {

using StaticType = check::Type;

std::string spellTensor(const Tensor& tensor) {
  return graph_text::spellLiteral(tensor).value_or("a tensor " + graph_text::spellTensorType(tensor));
}

std::string spellEdge(const Value& value, const Model& model) {
  if (&value == model.gap())
    return "none";
  const std::string contents = graph_text::spellContents(value);
  return value.name.empty() ? contents : graph_text::spellValue(value) + ": " + contents;
}

} // namespace

bool isVisible(const StaticType& type) {
  return type.kind() < StaticType::Unit && llvm::all_of(type.parts(), isVisible);
}

std::string spellWord(const StaticType& type, Word word, const Model& model) {
  switch (type.kind()) {
  case StaticType::Float: {
    // Most floats were stored in 32 bits, and the digits that widening adds are noise.
    const auto number = fromWord<double>(word);
    return graph_text::spellFloat(number, [&](double near) {
      return number == static_cast<float>(number) ? static_cast<float>(near) : near;
    });
  }
  case StaticType::Enum:
    return spellName(fromWord<Text>(word).str());
  case StaticType::Dim:
    return model.dims().str(fromWord<Dim>(word));
  case StaticType::Tensor:
    return spellTensor(*fromWord<const Tensor*>(word));
  case StaticType::Item:
    return spellTensor(fromWord<builtins::Item>(word).tensor->withShape({}));
  case StaticType::Value:
    return spellEdge(*fromWord<Value*>(word), model);
  case StaticType::ValueType:
    return toString(*fromWord<const Type*>(word), model.dims());
  case StaticType::Op:
    return spellDottedName(fromWord<Name>(word).str());
  case StaticType::Attribute: {
    const Attribute& attribute = *fromWord<const Attribute*>(word);
    return spellDottedName(attribute.name.str()) + " = " + graph_text::spellAttribute(attribute, model);
  }
  case StaticType::Optional: {
    const std::optional<Word> present = builtins::unwrap(fromWord<builtins::Opt<Word>>(word));
    return present ? spellWord(type.element(), *present, model) : "none";
  }
  case StaticType::List:
  case StaticType::Tuple: {
    const bool isList = type.is(StaticType::List);
    std::vector<std::string> parts;
    for (const Word part : fromWord<List<Word>>(word))
      parts.push_back(spellWord(type.parts()[isList ? 0 : parts.size()], part, model));
    return (isList ? "[" : "(") + graph_text::joinSome(parts) + (isList ? "]" : ")");
  }
  default:
    return graph_text::spellAttribute({{}, *type.argumentKind(), word}, model);
  }
}

} // namespace rulec::probe
