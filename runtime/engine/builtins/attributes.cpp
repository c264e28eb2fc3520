#include "runtime/engine/builtins/attributes.h"

#include "runtime/engine/builtins/strings.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {

std::optional<const Attribute*> attributeNamed(Attributes attributes, Text name) {
  for (const Attribute* attribute : llvm::reverse(attributes.array()))
    if (attribute->name.str() == name.str())
      return attribute;
  return std::nullopt;
}

Text nameOfAttribute(MatchContext& cx, const Attribute* attribute) { return text(cx, attribute->name.str()); }

std::optional<const Attribute*> renamed(MatchContext& cx, const Attribute* attribute, Text name) {
  if (attribute->name.str() == name.str())
    return attribute;
  if (name.str().empty() || attribute->kind == ArgumentKind::Opaque)
    return std::nullopt;
  const Name newName(name.str());
  return new (cx.scratch()) Attribute{newName, attribute->kind, attribute->value};
}

std::optional<Text> attributeToString(MatchContext& cx, const Attribute* attribute) {
  switch (attribute->kind) {
  case ArgumentKind::Str:
    return attribute->as<Text>();
  case ArgumentKind::Bool:
    return boolToString(cx, attribute->as<bool>());
  case ArgumentKind::Int:
    return intToString(cx, attribute->as<int64_t>());
  case ArgumentKind::Float:
    return floatToString(cx, attribute->as<double>());
  case ArgumentKind::DType:
    return dtypeToString(cx, attribute->as<DType>());
  case ArgumentKind::Ints:
    return intsToString(cx, attribute->as<List<int64_t>>());
  default:
    return std::nullopt;
  }
}

} // namespace rulec::builtins
