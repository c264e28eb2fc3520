// The properties of values, which a dialect lists in `Dialect::valueProperties`.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

class Dialect;

/// Null if the dialect has no such property.
const Parameter* findProperty(const Dialect& dialect, Name name);

/// The property if it is set, else its default, if it has one.
std::optional<Word> readProperty(const Value& value, Name name);

/// What `word` points at must live as long as the model.
void setProperty(Value& value, Name name, ArgumentKind kind, Word word);

/// With defaults filled in.
bool sameProperties(const Value& a, const Value& b);

/// Gives `heir` each property of `old` that it does not set itself.
void inheritProperties(Value& heir, const Value& old);

/// Whether inheriting from `old` would leave `heir` with the same properties as `old`.
bool setsOnlyWhatItInherits(const Value& heir, const Value& old);

} // namespace rulec
