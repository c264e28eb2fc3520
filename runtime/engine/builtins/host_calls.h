// What the body of a `fn ... = host` is made of.
#pragma once

#include "runtime/engine/rewrite/host.h"
#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// Lets arguments of different types share a list.
template <typename T> int64_t hostArgument(T argument) { return fromWord<int64_t>(toWord(argument)); }

template <typename Result>
std::optional<Result> callHost(MatchContext& cx, Name signature, List<int64_t> arguments) {
  const llvm::ArrayRef<Word> words = fromWord<List<Word>>(toWord(arguments)).array();
  const std::optional<Word> result =
      cx.host ? cx.host->call(signature, words, cx.dims(), cx.scratch()) : std::nullopt;
  return result ? std::optional(fromWord<Result>(*result)) : std::nullopt;
}

} // namespace rulec::builtins
