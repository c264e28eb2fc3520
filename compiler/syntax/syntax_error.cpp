#include "compiler/syntax/syntax_error.h"

#include "compiler/syntax/lexer.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace rulec::syntax {
namespace {

using enum TokenKind;

constexpr llvm::StringRef itemWords[] = {"rule", "test",   "fn",       "pattern", "ops",    "op",
                                         "enum", "option", "property", "pass",    "import", "dialect"};
constexpr llvm::StringRef ruleWords[] = {"before", "let", "when", "after", "priority", "changes"};
constexpr llvm::StringRef testWords[] = {"given", "expect"};

std::string quoted(const Token& token) {
  constexpr size_t longest = 40;
  if (token.is(String))
    return "the string";
  if (token.is(TextStart, TextMiddle))
    return "the '{' in this text";
  return token.size <= longest ? fmt::format("'{}'", token.text()) : "this";
}

/// `'a', 'b' or 'c'`
std::string oneOf(llvm::ArrayRef<llvm::StringRef> words) {
  return fmt::format("'{}' or '{}'", llvm::join(words.drop_back(), "', '"), words.back());
}

std::string whyInvalid(llvm::StringRef text) {
  if (text == "&&" || text == "||" || text == "!")
    return fmt::format("there is no '{}'; write '{}'", text,
                       text == "!"    ? "not"
                       : text == "&&" ? "and"
                                      : "or");
  if (text.starts_with('"') || text.starts_with('\''))
    return "this string has no closing quote on its line";
  if (text.starts_with('f'))
    return "each '{' in this text needs an expression and a '}'; for the braces themselves, write '{{' and "
           "'}}'";
  if (text.starts_with('`'))
    return "this name has no closing backquote on its line";
  if (text.starts_with('.') || llvm::isDigit(text.front()))
    return "this is not a number, and only a name in backquotes can begin with a digit";
  if (text == "\\")
    return "'\\' does not continue a line; put the expression in parentheses";
  if (llvm::isPrint(text.front()))
    return fmt::format("unexpected character '{}'", text);

  const llvm::UTF8* bytes = text.bytes_begin();
  llvm::UTF32 code = 0;
  llvm::convertUTF8Sequence(&bytes, text.bytes_end(), &code, llvm::strictConversion);
  return fmt::format("unexpected character U+{:04X}", code);
}

class Explainer {
public:
  Explainer(const SyntaxError& error, llvm::ArrayRef<Token> item, bool isGraph, Diagnostics& diagnostics)
      : error_(error), item_(item), token_(item[error.index]), isGraph_(isGraph), diagnostics_(diagnostics) {
    for (const Token& token : item.take_front(error.index)) {
      if (isOpener(token))
        open_.push_back(&token);
      else if (isCloser(token))
        open_.pop_back();
    }
  }

  void run() {
    if (explainToken() || explainReservedWord() || explainBracket() || explainHelperBody() ||
        explainTestHead())
      return;
    if (error_.index == 0 || previous().is(End, LeftBrace))
      return explainLineStart();
    if (token_.is(Assign) && canEndExpression(previous()) && followsExpression())
      return reportAssignment(token_.span(), diagnostics_);
    if (!explainMissingPart())
      explainExtraPart();
  }

private:
  const Token& previous() const { return item_[error_.index - 1]; }
  bool inList() const { return !open_.empty() && !open_.back()->is(LeftBrace); }
  bool followsExpression() const {
    return error_.expects(Else) || (inList() ? !error_.expects(Name) : error_.expects(End));
  }

  template <typename... Args> bool say(const Token& where, fmt::format_string<Args...> text, Args&&... args) {
    diagnostics_.error(where.span(), text, std::forward<Args>(args)...);
    return true;
  }

  /// Tokens that are wrong wherever they stand.
  bool explainToken() {
    switch (token_.kind) {
    case Invalid:
      return say(token_, "{}", whyInvalid(token_.text()));
    case DivisorComment:
      return say(token_, "'//' starts a comment; to divide integers, write div(a, b)");
    case LeadingOperator:
      if (token_.text() == "|" || token_.text() == "=")
        return say(token_, "a line cannot begin with {}; put it at the end of the line above",
                   quoted(token_));
      return say(token_,
                 "a line cannot begin with {}; a statement goes on past a line break only inside ( ) or [ ]",
                 quoted(token_));
    default:
      return false;
    }
  }

  bool explainReservedWord() {
    if (!isReservedWord(token_.kind))
      return false;
    const Token& next = item_[error_.index + 1];
    const bool standsAlone =
        next.is(Assign, Comma, LastComma, Colon, Question, End, RightParen, RightBracket);
    const bool startsOperand = error_.index == 0 || !canEndExpression(previous()) || previous().is(Const);
    const bool onlyNameFits = error_.expects(Name) && !error_.expects(Int);
    if (!startsOperand || !(standsAlone || onlyNameFits))
      return false;
    reportReservedWord(token_.span(), diagnostics_);
    return true;
  }

  bool explainBracket() {
    if (open_.empty())
      return isCloser(token_) && say(token_, "this {} closes nothing", quoted(token_));

    // Braces pair up from the inside, so one that is missing shows as a section that stands too deep.
    const Token& opener = *open_.back();
    const bool isSection = isRuleWord(token_.kind) || isTestWord(token_.kind);
    const bool isUnclosed = inList() ? opener.isUnmatched && (token_.is(End) || isCloser(token_))
                                     : token_.is(EndOfInput) || (isSection && open_.front()->isUnmatched);
    if (isUnclosed) {
      const char closer = opener.is(LeftParen) ? ')' : opener.is(LeftBracket) ? ']' : '}';
      return say(opener, "expected '{}' to close the {} here", closer, quoted(opener));
    }
    return token_.is(RightParen, RightBracket) && token_.isUnmatched &&
           say(token_, "this {} closes nothing", quoted(token_));
  }

  bool explainHelperBody() {
    if (!item_.front().is(Fn, Pattern, Op) || !open_.empty() || error_.index == 0)
      return false;
    const auto startsLines = [](const Token& token) { return token.word == Let || token.word == When; };
    const bool hasLines =
        (token_.is(LeftBrace) && previous().is(Assign)) || startsLines(token_) || startsLines(previous());
    return hasLines && say(token_, "a helper with 'let' or 'when' has its body in braces, and no '='");
  }

  bool explainTestHead() {
    if (!item_.front().is(Test) || !open_.empty() || error_.index == 0)
      return false;
    return token_.word == With && previous().is(String) &&
           say(token_, "'with (...)' goes before the remark of a test");
  }

  void explainLineStart() {
    if (open_.empty() && !isGraph_) {
      if (isRuleWord(token_.word) || isTestWord(token_.word))
        say(token_, "{} belongs inside a {}", quoted(token_), isRuleWord(token_.word) ? "rule" : "test");
      else
        explainKeyword("item", itemWords);
    } else if (open_.size() == 1 && item_.front().is(Rule, Test)) {
      explainKeyword("section",
                     item_.front().is(Rule) ? llvm::ArrayRef(ruleWords) : llvm::ArrayRef(testWords));
    } else if (isRuleWord(token_.kind) || isTestWord(token_.kind)) {
      say(token_, "{} starts a section, and cannot stand inside another", quoted(token_));
    } else {
      say(token_, "a statement cannot begin with {}", quoted(token_));
    }
  }

  void explainKeyword(llvm::StringRef what, llvm::ArrayRef<llvm::StringRef> words) {
    const bool isStatement =
        item_[error_.index + 1].is(Assign, Comma) || token_.is(Input, Const, Output, Opset);
    const std::string suggestion = token_.is(Name) && !isStatement ? didYouMean(token_.text(), words) : "";
    if (!suggestion.empty())
      say(token_, "unknown {} {}{}", what, quoted(token_), suggestion);
    else if (isStatement && error_.index > 0 && previous().is(End))
      say(token_, "expected {}; a section of several statements needs {{ }} around them", oneOf(words));
    else
      say(token_, "expected {}, not {}", oneOf(words), quoted(token_));
  }

  llvm::StringRef missingPart() const {
    if (error_.expects(Input))
      return "a statement";
    if (error_.expects(Float))
      return "an expression";
    if (error_.expects(Const))
      return "a type";
    if (error_.expects(Name))
      return "a name";
    if (error_.expects(Int))
      return "a whole number";
    if (error_.expects(String))
      return "a path in quotes";
    if (error_.expects(End) || error_.expects(RightParen) || error_.expects(RightBracket)) {
      if (canEndExpression(previous()) || previous().is(Optional))
        return "";
      return open_.size() == 1 && item_.front().is(Fn, Pattern, Op) && previous().is(LeftParen)
                 ? "a name"
                 : "an expression";
    }
    constexpr std::pair<TokenKind, llvm::StringRef> keywords[] = {
        {Else, "'else'"}, {In, "'in'"},       {None, "'none'"},   {TextEnd, "'}'"},
        {Assign, "'='"},  {LeftBrace, "'{'"}, {LeftParen, "'('"}, {Colon, "':' and a type"}};
    for (const auto& [kind, spelling] : keywords)
      if (error_.expects(kind))
        return spelling;
    return "";
  }

  bool explainMissingPart() {
    const llvm::StringRef part = missingPart();
    if (part.empty())
      return false;
    if (error_.expects(None) && !error_.expects(Name))
      return say(token_, "'is' only tests for 'none'; use '==' to compare");
    Diagnostic& diagnostic =
        diagnostics_.error(token_.span(), "expected {} after {}", part, quoted(previous()));
    if (token_.is(End) && isBinaryOperator(previous().kind) && !previous().is(Pipe))
      diagnostic.note(previous().span(), "a statement goes on past a line break only inside ( ) or [ ]");
    return true;
  }

  void explainExtraPart() {
    if (!inList())
      say(token_, "expected the end of the line before {}", quoted(token_));
    else
      say(token_, "expected ',' or '{}' before {}", open_.back()->is(LeftParen) ? ')' : ']', quoted(token_));
  }

  const SyntaxError& error_;
  llvm::ArrayRef<Token> item_;
  const Token& token_;
  bool isGraph_;
  Diagnostics& diagnostics_;
  /// The brackets around the token. All before it was accepted, so they nest properly.
  llvm::SmallVector<const Token*> open_;
};

} // namespace

void report(const SyntaxError& error, llvm::ArrayRef<Token> item, bool isGraph, Diagnostics& diagnostics) {
  Explainer(error, item, isGraph, diagnostics).run();
}

TokenKind intendedItem(const Token& word) {
  if (isItemWord(word.kind))
    return word.kind;
  return keywordKind(nearestSpelling(word.text(), itemWords).value_or(""));
}

void reportReservedWord(Span word, Diagnostics& diagnostics) {
  diagnostics.error(word, "'{0}' is a reserved word; to use it as a name, put it in backquotes: `{0}`",
                    word.text());
}

void reportAssignment(Span equalsSign, Diagnostics& diagnostics) {
  diagnostics.error(equalsSign, "'=' assigns; use '==' to compare");
}

void reportTooDeep(Span where, size_t maxNesting, Diagnostics& diagnostics) {
  diagnostics.error(where, "brackets and operators nest more than {} deep here; give a part a name; {}",
                    maxNesting, howToRaise(&Limits::nesting));
}

} // namespace rulec::syntax
