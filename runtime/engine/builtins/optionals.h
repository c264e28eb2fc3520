#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// The language's `T?`: null for `none`, else a word in scratch memory.
template <typename T> struct Opt {
  const Word* cell = nullptr;
};

template <typename T> Opt<T> some(MatchContext& cx, T value) {
  return {new (cx.scratch()) Word(toWord(value))};
}
template <typename T> bool isNone(Opt<T> optional) { return optional.cell == nullptr; }
template <typename T> std::optional<T> unwrap(Opt<T> optional) {
  return optional.cell ? std::optional(fromWord<T>(*optional.cell)) : std::nullopt;
}

} // namespace rulec::builtins
