#pragma once

#include "runtime/ir/model.h"

namespace rulec {

/// A copy that lives as long as the model.
inline Word persist(ArgumentKind kind, Word word, Model& model) {
  if (isList(kind)) {
    const auto list = fromWord<List<Word>>(word);
    return toWord(List<Word>::generate(model.arena(), list.size(),
                                       [&](size_t i) { return persist(elementKind(kind), list[i], model); }));
  }
  if (kind == ArgumentKind::Str || kind == ArgumentKind::Opaque)
    return toWord(Text::copy(model.arena(), fromWord<Text>(word).str()));
  return kind == ArgumentKind::Tensor ? toWord(model.save(*fromWord<const Tensor*>(word))) : word;
}

} // namespace rulec
