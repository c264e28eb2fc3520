// Turns the lexer's tokens into the parser's, one item at a time.
//
// This is where context is spent, so that the grammar needs none: which line breaks end a statement, which
// names are keywords, and where an item ends, even if its brackets do not match.
#pragma once

#include "compiler/syntax/token.h"

#include <llvm/ADT/SmallVector.h>

namespace rulec::syntax {

enum class FileKind : uint8_t { Rules, Graph };

class Layout {
public:
  /// `tokens` are as `tokenize` gives them.
  Layout(std::vector<Token> tokens, FileKind fileKind, size_t maxNesting);

  bool atEnd() const { return peek().is(TokenKind::EndOfInput); }
  bool atTest() const { return peek().word == TokenKind::Test; }

  /// The next item, or the next statement of a graph, followed by `End` and `EndOfInput`. The caller may
  /// change the vector, which is reused.
  std::vector<Token>& takeItem();
  /// Passes over an item that ends with its first block.
  void skipItem();

private:
  const Token& peek(size_t offset = 0) const {
    return input_[std::min(position_ + offset, input_.size() - 1)];
  }
  const Token& last() const { return item_.back(); }
  bool inList() const { return !open_.empty() && !open_.back().token.is(TokenKind::LeftBrace); }
  bool atStatementStart() const { return item_.empty() || last().is(TokenKind::End, TokenKind::LeftBrace); }
  bool isSectionWord(const Token& token) const;
  bool atSection() const;
  bool atLeadingOperator() const;
  bool atChoiceOfOps() const;

  void skipSemicolons();
  void breakLine(Token& next);
  void endStatement();
  void markLastComma();
  void add(Token token);
  void addOpener(Token token);
  void addCloser(Token token);
  TokenKind resolveWord(const Token& token) const;
  bool isInfixWord(TokenKind word) const;
  bool startsGraphStatement(TokenKind word) const;

  struct OpenBracket {
    Token token;
    bool isSubscript;
  };

  std::vector<Token> input_;
  size_t position_ = 0;
  FileKind fileKind_;
  size_t maxNesting_;
  std::vector<Token> item_;
  llvm::SmallVector<OpenBracket> open_;
};

} // namespace rulec::syntax
