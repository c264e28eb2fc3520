#pragma once

#include "runtime/support/list.h"
#include "runtime/support/name.h"

namespace rulec {

/// What an argument holds, and so which C++ type its word has. The plural kinds are `List`s.
enum class ArgumentKind : uint8_t {
  Bool,   ///< bool
  Int,    ///< int64_t
  Float,  ///< double
  Str,    ///< Text
  DType,  ///< DType
  Tensor, ///< const Tensor*
  Graph,  ///< Graph*
  Bools,
  Ints,
  Floats,
  Strs,
  DTypes,
  Tensors,
  Graphs,
  /// Text: bytes that only the format understands. A rule can forward them but not read them.
  Opaque,
};

inline bool isList(ArgumentKind kind) { return kind >= ArgumentKind::Bools && kind <= ArgumentKind::Graphs; }

inline ArgumentKind elementKind(ArgumentKind list) {
  return static_cast<ArgumentKind>(static_cast<int>(list) - static_cast<int>(ArgumentKind::Bools));
}

inline ArgumentKind listKind(ArgumentKind element) {
  return static_cast<ArgumentKind>(static_cast<int>(element) + static_cast<int>(ArgumentKind::Bools));
}

struct Attribute {
  Name name;
  ArgumentKind kind = ArgumentKind::Int;
  Word value{};

  template <WordSized T> T as() const { return fromWord<T>(value); }
};

/// Deep equality of two words of one kind. Floats compare by their bits, and graphs by identity.
bool sameArgument(ArgumentKind kind, Word a, Word b);
/// Consistent with `sameArgument`.
uint64_t hashArgument(ArgumentKind kind, Word word);

} // namespace rulec
