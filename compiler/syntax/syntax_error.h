// Says in the language's words why the parser stopped.
#pragma once

#include "compiler/syntax/token.h"

#include <bitset>

namespace rulec::syntax {

/// The first token of an item that the grammar does not accept.
struct SyntaxError {
  size_t index = 0;
  /// What could have stood there, by `TokenKind`. Parts that are optional may be missing.
  std::bitset<256> expected;

  bool expects(TokenKind kind) const { return expected[static_cast<size_t>(kind)]; }
};

/// The token must not be `TooDeep`, which is for `reportTooDeep`.
void report(const SyntaxError& error, llvm::ArrayRef<Token> item, bool isGraph, Diagnostics& diagnostics);

/// The kind of item that `word` was meant to start, or `Name` if there is no telling.
TokenKind intendedItem(const Token& word);

// The mistakes that also show in code which the grammar accepts.
void reportReservedWord(Span word, Diagnostics& diagnostics);
void reportAssignment(Span equalsSign, Diagnostics& diagnostics);
void reportTooDeep(Span where, size_t maxNesting, Diagnostics& diagnostics);

} // namespace rulec::syntax
