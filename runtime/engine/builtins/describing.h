// `with`, `like` and `t.p = v`, which give values their properties and types.
//
// Each setter is false if the match has to be given up. `mayEdit` says that the rule names the value as one
// of the graph. Otherwise it must be one that the rule has built.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

/// `f16[n, 3]`
std::optional<const Type*> makeType(MatchContext& cx, DType dtype, List<Dim> shape);

/// Comes before any setter that may edit.
inline void startEdits(MatchContext& cx, bool mayChangeInterface) { cx.edits().reset(mayChangeInterface); }

namespace untyped {
bool setProperty(MatchContext& cx, Value* value, bool mayEdit, Name name, Word word);
} // namespace untyped

template <typename T> bool setProperty(MatchContext& cx, Value* value, bool mayEdit, Name name, T property) {
  return untyped::setProperty(cx, value, mayEdit, name, toWord(property));
}
bool takeProperties(MatchContext& cx, Value* value, bool mayEdit, Value* original);

/// The type of a value of the graph never changes.
bool setType(MatchContext& cx, Value* value, const Type* type);
bool setShape(MatchContext& cx, Value* value, List<Dim> shape);
bool setDType(MatchContext& cx, Value* value, DType dtype);

} // namespace rulec::builtins
