#include "compiler/syntax/lexer.h"

#include "compiler/syntax/literals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/ConvertUTF.h>

namespace rulec::syntax {
namespace {

using enum TokenKind;

/// The size in bytes of the letter outside ASCII that starts the text, or 0. Letters are told by their
/// blocks, which leave out the spaces, quotes, dashes and mathematical signs that come with pasted text.
size_t sizeOfWideLetter(const char* begin, const char* end) {
  const auto* first = reinterpret_cast<const llvm::UTF8*>(begin);
  const llvm::UTF8* next = first;
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, first + (end - begin), &code, llvm::strictConversion) !=
      llvm::conversionOK)
    return 0;
  const bool isAlphabetic = code >= U'À' && code < 0x2000 && code != U'×' && code != U'÷';
  const bool isEastAsian = code >= 0x3040 && code < 0xD800;
  return isAlphabetic || isEastAsian ? next - first : 0;
}

/// Whether `string` follows an `f` directly, other than as the remark in `test f"..."`.
bool isFormatted(const Token& string, llvm::ArrayRef<Token> earlier) {
  return string.is(String) && !earlier.empty() && earlier.back().end() == string.begin &&
         earlier.back().text() == "f" &&
         (earlier.size() == 1 || earlier.drop_back().back().word != Test ||
          !earlier.drop_back().back().startsLine);
}

/// The next brace that is not doubled, or the end of the text.
const char* findLoneBrace(const char* position, const char* end) {
  for (; position < end; ++position) {
    if (*position != '{' && *position != '}')
      continue;
    if (position[1] != *position)
      return position;
    ++position;
  }
  return end;
}

/// Appends the pieces of `f"..."` and the tokens in its holes. False if its braces do not pair up.
bool appendText(Token piece, std::vector<Token>& tokens) {
  const char* quote = piece.end() - 1;
  const char* open = findLoneBrace(piece.begin, quote);
  piece.kind = open == quote ? String : TextStart;
  while (open != quote) {
    const char* close = std::find(open, quote, '}');
    if (*open != '{' || close == quote)
      return false;
    piece.size = static_cast<uint32_t>(open + 1 - piece.begin);
    tokens.push_back(piece);
    Lexer hole(Span{open + 1, close}.text());
    for (Token token = hole.next(); !token.is(EndOfInput); token = hole.next()) {
      if (token.is(Comment, LeftBrace, Semicolon))
        return false;
      token.startsLine = false;
      tokens.push_back(token);
    }
    open = findLoneBrace(close + 1, quote);
    piece = {.begin = close, .kind = open == quote ? TextEnd : TextMiddle};
  }
  piece.size = static_cast<uint32_t>(quote + 1 - piece.begin);
  tokens.push_back(piece);
  return true;
}

} // namespace

TokenKind keywordKind(llvm::StringRef word) {
  return llvm::StringSwitch<TokenKind>(word)
      .Case("and", And)
      .Case("or", Or)
      .Case("in", In)
      .Case("is", Is)
      .Case("if", If)
      .Case("else", Else)
      .Case("for", For)
      .Case("not", Not)
      .Case("true", True)
      .Case("false", False)
      .Case("none", None)
      .Case("inf", Inf)
      .Case("nan", Nan)
      .Case("shared", Shared)
      .Case("const", Const)
      .Case("input", Input)
      .Case("output", Output)
      .Case("opset", Opset)
      .Case("before", Before)
      .Case("let", Let)
      .Case("when", When)
      .Case("after", After)
      .Case("priority", Priority)
      .Case("changes", Changes)
      .Case("given", Given)
      .Case("expect", Expect)
      .Case("optional", Optional)
      .Case("with", With)
      .Case("like", Like)
      .Case("where", Where)
      .Case("reading", Reading)
      .Case("dialect", Dialect)
      .Case("import", Import)
      .Case("pass", Pass)
      .Case("rule", Rule)
      .Case("test", Test)
      .Case("fn", Fn)
      .Case("pattern", Pattern)
      .Case("ops", Ops)
      .Case("op", Op)
      .Case("enum", Enum)
      .Case("option", Option)
      .Case("property", Property)
      .Default(Name);
}

Token Lexer::next() {
  for (;; ++position_) {
    const char c = peek();
    if (c == '\n' || c == '\r')
      atLineStart_ = true;
    else if (c != ' ' && c != '\t' && c != '\f')
      break;
  }

  Token token;
  token.begin = position_;
  token.startsLine = atLineStart_ || position_ == end_;
  token.kind = position_ == end_ ? EndOfInput : scan();
  token.size = static_cast<uint32_t>(position_ - token.begin);
  if (token.is(Name)) {
    token.word = keywordKind(token.text());
    if (isReservedWord(token.word))
      token.kind = token.word;
  }
  if (!token.is(Comment))
    atLineStart_ = false;
  return token;
}

bool Lexer::accept(char expected) {
  if (peek() != expected)
    return false;
  ++position_;
  return true;
}

void Lexer::skipNameCharacters() {
  while (true) {
    position_ = std::find_if_not(position_, end_, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    const size_t size = llvm::isASCII(peek()) ? 0 : sizeOfWideLetter(position_, end_);
    if (size == 0)
      return;
    position_ += size;
  }
}

void Lexer::skipDigits(unsigned radix) {
  while (llvm::hexDigitValue(peek()) < radix || (peek() == '_' && llvm::hexDigitValue(peek(1)) < radix))
    ++position_;
}

TokenKind Lexer::scan() {
  if (llvm::isDigit(peek()) || (peek() == '.' && llvm::isDigit(peek(1))))
    return scanNumber();
  const char* begin = position_;
  if (llvm::isAlpha(peek()) || peek() == '_' || !llvm::isASCII(peek()))
    skipNameCharacters();
  if (position_ != begin)
    return Name;

  switch (const char c = *position_++) {
  case '(':
    return LeftParen;
  case ')':
    return RightParen;
  case '[':
    return LeftBracket;
  case ']':
    return RightBracket;
  case '{':
    return LeftBrace;
  case '}':
    return RightBrace;
  case ',':
    return Comma;
  case ':':
    return Colon;
  case ';':
    return Semicolon;
  case '@':
    return At;
  case '~':
    return Tilde;
  case '+':
    return Plus;
  case '%':
    return Percent;
  case '^':
    return Caret;
  case '.':
    return Dot;
  case '?':
    return accept('?') ? Coalesce : Question;
  case '=':
    return accept('=') ? Equal : Assign;
  case '!':
    return accept('=') ? NotEqual : Invalid;
  case '-':
    return accept('>') ? Arrow : Minus;
  case '*':
    return accept('*') ? StarStar : Star;
  case '|':
    return accept('|') ? Invalid : Pipe;
  case '&':
    return accept('&') ? Invalid : Ampersand;
  case '<':
    if (accept('<'))
      return ShiftLeft;
    return accept('=') ? LessEqual : Less;
  case '>':
    if (accept('>'))
      return ShiftRight;
    return accept('=') ? GreaterEqual : Greater;
  case '/':
    if (accept('*'))
      return scanBlockComment();
    return accept('/') ? scanLineComment() : Slash;
  case '#':
    return scanLineComment();
  case '"':
  case '\'':
  case '`':
    return scanQuoted(c);
  default:
    position_ = std::min(end_, begin + llvm::getNumBytesForUTF8(static_cast<llvm::UTF8>(c)));
    return Invalid;
  }
}

TokenKind Lexer::scanNumber() {
  TokenKind kind = Int;
  const unsigned radix = peek() == '0' ? radixOfPrefix(peek(1)) : 10;
  if (radix != 10 && llvm::hexDigitValue(peek(2)) < radix) {
    position_ += 2;
    skipDigits(radix);
  } else {
    skipDigits(10);
    if (accept('.')) {
      kind = Float;
      skipDigits(10);
    }
    const int exponentDigits = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (llvm::toLower(peek()) == 'e' && llvm::isDigit(peek(exponentDigits))) {
      kind = Float;
      position_ += exponentDigits;
      skipDigits(10);
    }
  }
  const char* end = position_;
  skipNameCharacters();
  return position_ == end ? kind : Invalid;
}

TokenKind Lexer::scanQuoted(char quote) {
  while (!atLineEnd()) {
    const char c = *position_++;
    if (c == quote)
      return quote == '`' ? Name : String;
    if (c == '\\' && !atLineEnd())
      ++position_;
  }
  return Invalid;
}

TokenKind Lexer::scanLineComment() {
  while (!atLineEnd())
    ++position_;
  return Comment;
}

TokenKind Lexer::scanBlockComment() {
  while (position_ != end_)
    if (*position_++ == '*' && accept('/'))
      break;
  return Comment;
}

std::vector<Token> tokenize(llvm::StringRef text, std::vector<Span>& comments) {
  std::vector<Token> tokens;
  tokens.reserve(text.size() / 3);
  Lexer lexer(text);
  while (true) {
    const Token token = lexer.next();
    if (token.is(Comment)) {
      comments.push_back(token.span());
      if (!token.startsLine && token.text().starts_with("//"))
        tokens.back().hasTrailingComment = true;
      continue;
    }
    if (isFormatted(token, tokens)) {
      Token whole = tokens.back();
      whole.size += token.size;
      whole.kind = Invalid;
      tokens.pop_back();
      if (const size_t before = tokens.size(); !appendText(whole, tokens)) {
        tokens.resize(before);
        tokens.push_back(whole);
      }
      continue;
    }
    tokens.push_back(token);
    if (token.is(EndOfInput))
      return tokens;
  }
}

} // namespace rulec::syntax
