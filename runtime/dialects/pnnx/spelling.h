// Values and types as the text of a .pnnx.param.
#pragma once

#include "runtime/ir/attribute.h"
#include "runtime/ir/type.h"

#include <llvm/Support/Error.h>

namespace rulec::pnnx {

/// Nothing if `text` is not a value of that kind.
std::optional<Word> parseValue(llvm::StringRef text, ArgumentKind kind, Arena& arena);

/// For a parameter that no schema describes: the kind that `text` looks like.
ArgumentKind guessKind(llvm::StringRef text, Arena& arena);

/// With `preferInts`, a whole float is written without a point, which keeps PyTorch from promoting integers.
/// The error completes "it is ...".
llvm::Expected<std::string> spellValue(ArgumentKind kind, Word word, bool preferInts);

/// From `(1,?,%n)f32`. A dtype that has no name here is unknown.
std::optional<Type> parseType(llvm::StringRef text, DimTable& dims);

/// The type must have a rank. Nothing if PNNX lacks its dtype.
std::optional<std::string> spellType(const Type& type);

/// Whether `text` can stand between spaces.
bool isToken(llvm::StringRef text);

} // namespace rulec::pnnx
