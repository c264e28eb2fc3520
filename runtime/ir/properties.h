// What a value has besides its type. Some properties are the dialect's, which its files hold. Others are
// declared by `property` items, mean something only to rules, and are never written.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

class Dialect;

/// Null if the dialect has no such property.
const Parameter* findProperty(const Dialect& dialect, Name name);
/// The dialect's, or one that has been declared to the model.
const Parameter* findProperty(const Model& model, Name name);

/// In name, kind, enumeration and default.
bool sameDeclaration(const Parameter& a, const Parameter& b);

/// Whether the value sets the property, if only to its default.
bool setsProperty(const Value& value, Name name);
bool setsDialectProperty(const Value& value);

/// The property if it is set, else its default, if it has one.
std::optional<Word> readProperty(const Value& value, Name name);
/// Likewise, but nothing if that is the default.
std::optional<Word> readUnlessDefault(const Value& value, const Parameter& property);

/// What `word` points at must live as long as the model.
void setProperty(Value& value, Name name, ArgumentKind kind, Word word);
/// Sets each of `properties` to what it reads as on `original`, so that no later inheritance changes it.
void copyProperties(Value& value, const Value& original, llvm::ArrayRef<Parameter> properties);

/// With defaults filled in.
bool sameProperties(const Value& a, const Value& b);
bool sameProperties(const Value& a, const Value& b, llvm::ArrayRef<Parameter> properties);

/// Whether the readers of `old` may read the existing value `substitute`: the dialect agrees, and each
/// declared property that is not at its default on `old` is the same on both.
bool mayStandFor(const Value& substitute, const Value& old);

/// Gives `heir` each property of `old` that it does not set itself.
void inheritProperties(Value& heir, const Value& old);

/// Whether inheriting from `old` would leave `heir` with the same properties as `old`.
bool setsOnlyWhatItInherits(const Value& heir, const Value& old);

} // namespace rulec
