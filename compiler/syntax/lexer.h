// Cuts text into tokens. ANTLR's own lexer would take longer to warm up than a whole run of rulec may take.
#pragma once

#include "compiler/syntax/token.h"

namespace rulec::syntax {

class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : position_(text.begin()), end_(text.end()) {}

  /// Never fails: what is no token comes back as `Invalid`. The comments of other languages count as
  /// comments.
  Token next();

private:
  char peek(ptrdiff_t offset = 0) const { return offset < end_ - position_ ? position_[offset] : '\0'; }
  bool accept(char expected);
  bool atLineEnd() const { return position_ == end_ || *position_ == '\n' || *position_ == '\r'; }
  void skipNameCharacters();
  void skipDigits(unsigned radix);

  TokenKind scan();
  TokenKind scanNumber();
  TokenKind scanQuoted(char quote);
  TokenKind scanLineComment();
  TokenKind scanBlockComment();

  const char* position_;
  const char* end_;
  bool atLineStart_ = true;
};

/// The tokens of `text`, ending in `EndOfInput`. Comments go to `comments` instead.
std::vector<Token> tokenize(llvm::StringRef text, std::vector<Span>& comments);

/// The keyword that is spelled `word`, reserved or not; otherwise `Name`.
TokenKind keywordKind(llvm::StringRef word);

} // namespace rulec::syntax
