// The attributes that `**rest` binds. Only a running rule knows what each of them holds.
#pragma once

#include "runtime/engine/builtins/matching.h"
#include "runtime/ir/arguments.h"

namespace rulec::builtins {

/// The last of that name, which is the one that an op would take. Declines if there is none.
std::optional<const Attribute*> attributeNamed(Attributes attributes, Text name);
inline bool hasAttribute(Attributes attributes, Text name) {
  return attributeNamed(attributes, name).has_value();
}

Text nameOfAttribute(MatchContext& cx, const Attribute* attribute);
/// Declines for an empty name, and for an opaque attribute, whose bytes mean something only under their own.
std::optional<const Attribute*> renamed(MatchContext& cx, const Attribute* attribute, Text name);

/// Declines unless what it holds converts to `kind` exactly.
template <typename Result>
std::optional<Result> readAttribute(MatchContext& cx, const Attribute* attribute, ArgumentKind kind) {
  const std::optional<Word> word =
      convertArgument(attribute->kind, attribute->value, kind, cx.model(), cx.scratch());
  return word ? std::optional(fromWord<Result>(*word)) : std::nullopt;
}
/// Declines unless `str` takes what it holds.
std::optional<Text> attributeToString(MatchContext& cx, const Attribute* attribute);

} // namespace rulec::builtins
