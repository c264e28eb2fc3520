#include "compiler/syntax/layout.h"

namespace rulec::syntax {
namespace {

using enum TokenKind;

/// Turns the first word of lines such as `rule NAME` into a keyword. No expression has two names in a row, so
/// such a line starts an item whatever brackets are open.
void markItemHeaders(llvm::MutableArrayRef<Token> tokens) {
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    Token& token = tokens[i];
    const Token& next = tokens[i + 1];
    if (!token.startsLine || !isItemWord(token.word) || next.startsLine || !next.is(Name, String))
      continue;
    // A value that is called `option` may end a section, and the next may follow on its line.
    if (token.word <= Op || !isRuleWord(next.word) || tokens[i + 2].is(Colon))
      token.kind = token.word;
  }
}

/// Finds the brackets that have no partner within their item. The others nest properly.
void markUnmatchedBrackets(llvm::MutableArrayRef<Token> tokens) {
  llvm::SmallVector<Token*> open;
  size_t openBraces = 0;
  const auto tryToClose = [&](Token& closer) {
    if (open.empty() || closerOf(*open.back()) != closer.kind)
      return false;
    open.pop_back_val()->isUnmatched = closer.isUnmatched = false;
    return true;
  };

  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    Token& token = tokens[i];
    if (isOpener(token)) {
      token.isUnmatched = true;
      open.push_back(&token);
      openBraces += token.is(LeftBrace) ? 1 : 0;
    } else if (token.is(RightBrace)) {
      token.isUnmatched = true;
      if (openBraces == 0)
        continue;
      --openBraces;
      while (!tryToClose(token))
        open.pop_back();
    } else if (isCloser(token)) {
      token.isUnmatched = true;
      // In `f([a)`, it is the `[` that lacks a partner.
      if (!tryToClose(token) && !open.empty() && !open.back()->is(LeftBrace)) {
        open.pop_back();
        tryToClose(token);
      }
    } else if (isItemWord(token.kind)) {
      open.clear();
      openBraces = 0;
    } else if (token.startsLine && token.word >= Input && token.word <= Expect && tokens[i + 1].is(Name)) {
      // A line such as `let x` or `output y` cannot be part of a list.
      while (!open.empty() && !open.back()->is(LeftBrace))
        open.pop_back();
    }
  }
}

bool takesStatement(const Token& token) { return token.is(Before, Let, When, After, Given, Expect); }

} // namespace

Layout::Layout(std::vector<Token> tokens, FileKind fileKind, size_t maxNesting)
    : input_(std::move(tokens)), fileKind_(fileKind), maxNesting_(maxNesting) {
  if (fileKind == FileKind::Rules)
    markItemHeaders(input_);
  markUnmatchedBrackets(input_);
  skipSemicolons();
}

std::vector<Token>& Layout::takeItem() {
  item_.clear();
  open_.clear();
  add(peek());
  for (++position_; !atEnd() && !isItemWord(peek().kind); ++position_) {
    Token token = peek();
    if (token.startsLine)
      breakLine(token);
    else if (isSectionWord(token) && open_.size() == 1 && !inList() && canEndExpression(last()))
      endStatement();
    if (open_.empty() && last().is(End))
      break;
    add(token);
  }
  endStatement();
  item_.push_back({.begin = last().end(), .kind = EndOfInput});
  skipSemicolons();
  return item_;
}

void Layout::skipItem() {
  size_t depth = 0;
  for (++position_; !atEnd() && !isItemWord(peek().kind);) {
    const Token& token = input_[position_++];
    if (token.is(LeftBrace))
      ++depth;
    else if (token.is(RightBrace) && !token.isUnmatched && --depth == 0)
      break;
  }
  skipSemicolons();
}

void Layout::skipSemicolons() {
  while (peek().is(Semicolon))
    ++position_;
}

bool Layout::isSectionWord(const Token& token) const {
  if (item_.front().is(Fn, Pattern, Op))
    return (token.word == Let || token.word == When) && !open_.empty() && open_.front().token.is(LeftBrace);
  return item_.front().is(Rule) ? isRuleWord(token.word) : item_.front().is(Test) && isTestWord(token.word);
}

/// Whether a section starts here for certain: what follows could not follow a value of that name.
bool Layout::atSection() const {
  const Token& next = peek(1);
  return isSectionWord(peek()) &&
         (next.is(LeftBrace) || (!next.startsLine && next.is(Name, Int, Float, String, True, False)));
}

/// Whether the line that starts here reads as the rest of the line above.
bool Layout::atLeadingOperator() const {
  const Token& token = peek();
  const Token& next = peek(1);
  if (token.is(Plus, Minus, Star, StarStar))
    return next.begin != token.end();
  if (isReservedWord(token.kind) && next.is(Assign, Colon, Comma))
    return false;
  if (token.is(For))
    return inList() || open_.empty();
  if (token.word >= Like && token.word <= Reading)
    return next.is(Name) && !next.startsLine && !isSectionWord(next);
  return isBinaryOperator(token.kind) || token.is(If, Else, Dot, Assign, Arrow, Comma, Colon);
}

/// Whether `(A | B)(` follows the current token.
bool Layout::atChoiceOfOps() const {
  size_t offset = 2;
  while (peek(offset).is(Name, Dot, Pipe))
    ++offset;
  return peek(1).is(LeftParen) && peek(offset).is(RightParen) && peek(offset + 1).is(LeftParen);
}

void Layout::breakLine(Token& next) {
  if (atStatementStart())
    return;
  if (inList()) {
    // A list that is never closed ends with the first line that could be its last.
    if (open_.back().token.isUnmatched && (atSection() || (canEndExpression(last()) && !atLeadingOperator())))
      endStatement();
    return;
  }
  if (next.is(LeftBrace) || ((last().is(Assign, Pipe) || takesStatement(last())) && !atSection()))
    return;
  if (atLeadingOperator())
    next.kind = LeadingOperator;
  else
    endStatement();
}

void Layout::endStatement() {
  while (inList())
    open_.pop_back();
  if (atStatementStart())
    return;
  markLastComma();
  item_.push_back({.begin = last().end(), .kind = End});
}

void Layout::markLastComma() {
  if (!item_.empty() && last().is(Comma))
    item_.back().kind = LastComma;
}

void Layout::add(Token token) {
  if (isOpener(token))
    return addOpener(token);
  if (isCloser(token))
    return addCloser(token);
  if (token.is(Semicolon) && (!inList() || open_.back().token.isUnmatched))
    return endStatement();

  if (token.is(Assign))
    markLastComma();
  else if (token.is(Colon) && !open_.empty() && open_.back().isSubscript)
    token.kind = SliceColon;
  else if (token.word != Name && token.is(Name, token.word))
    token.kind = resolveWord(token);
  item_.push_back(token);
}

void Layout::addOpener(Token token) {
  open_.push_back({token, token.is(LeftBracket) && !item_.empty() && canEndExpression(last())});
  if (open_.size() > maxNesting_)
    token.kind = TooDeep;
  item_.push_back(token);
}

void Layout::addCloser(Token token) {
  // Its opener may have been left behind in a broken statement.
  token.isUnmatched = token.isUnmatched || open_.empty();
  markLastComma();
  if (token.isUnmatched) {
    item_.push_back(token);
    return;
  }
  if (token.is(RightBrace))
    endStatement();
  while (!open_.empty() && open_.pop_back_val().token.isUnmatched) {
  }
  item_.push_back(token);
  if (token.is(RightBrace) && !inList())
    endStatement();
}

TokenKind Layout::resolveWord(const Token& token) const {
  const TokenKind word = token.word;
  const Token& next = peek(1);
  if (item_.empty() && isItemWord(word))
    return fileKind_ == FileKind::Rules || (word == Dialect && next.is(Name) && !next.startsLine) ? word
                                                                                                  : Name;

  if (!item_.empty()) {
    if (last().is(Dot))
      return Name;
    if (isReservedWord(word))
      return inList() && last().is(LeftParen, Comma) && next.is(Assign, Dot) ? Name : word;
    if (item_.front().is(Pass))
      return last().is(Name, Optional) &&
                     (word == Optional || word == After || word == Before || word == With)
                 ? word
                 : Name;
    if (isItemWord(last().kind))
      return last().is(Test) && word == Pass && next.is(Name) && !(next.word == With && peek(2).is(LeftParen))
                 ? Pass
                 : Name;
    if (canEndExpression(last()) && isInfixWord(word))
      return word;
    if (word == Const && last().is(Colon))
      return Const;
    if (isSectionWord(token))
      return atStatementStart() && (open_.size() == 1 || atSection()) ? word : Name;
  }

  if (word != Shared)
    return startsGraphStatement(word) ? word : token.kind;
  if (next.startsLine && !inList())
    return Name;
  if (next.is(LeftParen))
    return next.begin != token.end() || atChoiceOfOps() ? Shared : Name;
  return next.is(Name) && (item_.empty() || !isSectionWord(next)) ? Shared : Name;
}

/// Whether the current token, which follows an operand, is one of the words that work like operators.
bool Layout::isInfixWord(TokenKind word) const {
  const Token& next = peek(1);
  // In `x: const like`, the word names a dtype.
  if (last().is(Const) && (next.startsLine || isSectionWord(next)))
    return false;
  return word == With    ? next.is(LeftParen)
         : word == Where ? next.is(Name) && peek(2).is(Assign)
                         : (word == Like || word == Reading) && (next.is(Name) || !last().is(Const));
}

bool Layout::startsGraphStatement(TokenKind word) const {
  if (word != Input && word != Const && word != Output && word != Opset)
    return false;
  if (!atStatementStart() && !takesStatement(last()))
    return false;

  const Token& next = peek(1);
  const bool inSubgraph = open_.size() > 1 && open_.end()[-2].token.is(LeftParen) && !inList();
  if (inSubgraph && (word == Output ? !next.is(Assign, Comma, Dot, Colon) : word == Input && next.is(Star)))
    return true;
  const bool inGraph = fileKind_ == FileKind::Graph || (!item_.empty() && item_.front().is(Test));
  if (next.startsLine || next.is(Semicolon, RightBrace))
    return inGraph && word == Output;
  if (inGraph)
    return next.is(Name, Int, Float, String, Invalid) || isReservedWord(next.kind);
  // These lines do not belong in a rule, which the checker is better placed to say.
  return next.is(Int) || (next.is(Name) && !isRuleWord(next.word));
}

} // namespace rulec::syntax
