#pragma once

#include "compiler/source/diagnostics.h"
#include "grammar/token_kind.h"

namespace rulec::syntax {

using grammar::TokenKind;

struct Token {
  const char* begin = nullptr;
  uint32_t size = 0;
  TokenKind kind = TokenKind::EndOfInput;
  /// The keyword that a name is spelled like, whether or not it turns out to be one; otherwise `Name`.
  TokenKind word = TokenKind::Name;
  bool startsLine : 1 = false;
  bool hasTrailingComment : 1 = false;
  /// A bracket without a partner.
  bool isUnmatched : 1 = false;

  template <typename... Kinds> bool is(Kinds... kinds) const { return ((kind == kinds) || ...); }
  const char* end() const { return begin + size; }
  Span span() const { return {begin, end()}; }
  llvm::StringRef text() const { return {begin, size}; }
};

// Ranges of kinds, here and elsewhere, rely on the order of grammar/Rules.tokens.

inline bool isReservedWord(TokenKind kind) { return kind >= TokenKind::And && kind <= TokenKind::Nan; }
inline bool isLiteralWord(TokenKind kind) { return kind >= TokenKind::True && kind <= TokenKind::Nan; }
inline bool isBinaryOperator(TokenKind kind) { return kind >= TokenKind::Plus && kind <= TokenKind::Is; }
inline bool isRuleWord(TokenKind kind) { return kind >= TokenKind::Before && kind <= TokenKind::Changes; }
inline bool isTestWord(TokenKind kind) { return kind == TokenKind::Given || kind == TokenKind::Expect; }
inline bool isItemWord(TokenKind kind) { return kind >= TokenKind::Dialect && kind <= TokenKind::Property; }

inline bool isOpener(const Token& token) {
  return token.is(TokenKind::LeftParen, TokenKind::LeftBracket, TokenKind::LeftBrace);
}
inline bool isCloser(const Token& token) {
  return token.is(TokenKind::RightParen, TokenKind::RightBracket, TokenKind::RightBrace);
}
inline TokenKind closerOf(const Token& opener) { return TokenKind(static_cast<int>(opener.kind) + 1); }

inline bool canEndExpression(const Token& token) {
  using enum TokenKind;
  return token.is(Name, Int, Float, String, TextEnd, RightParen, RightBracket, RightBrace, Question, Const,
                  Invalid) ||
         isLiteralWord(token.kind);
}

} // namespace rulec::syntax
