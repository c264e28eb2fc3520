#include "tools/editor/formatter/formatter.h"

#include "compiler/syntax/layout.h"
#include "compiler/syntax/lexer.h"
#include "compiler/syntax/parse.h"
#include "tools/editor/formatter/lines.h"

namespace rulec::formatter {
namespace {

using syntax::Token;
using enum syntax::TokenKind;

constexpr size_t indentStep = 2;

/// A file as the parser sees it: keywords resolved, and `End` after each statement.
struct Stream {
  Stream(llvm::StringRef text, const Limits& limits) {
    for (syntax::Layout layout(syntax::tokenize(text, comments), syntax::FileKind::Rules, limits.nesting);
         !layout.atEnd();)
      llvm::append_range(tokens, llvm::ArrayRef(layout.takeItem()).drop_back());
  }

  bool saysTheSameAs(const Stream& other) const {
    return std::ranges::equal(
               tokens, other.tokens,
               [](const Token& a, const Token& b) { return a.kind == b.kind && a.text() == b.text(); }) &&
           std::ranges::equal(comments, other.comments,
                              [](Span a, Span b) { return a.text().rtrim() == b.text().rtrim(); });
  }

  std::vector<Token> tokens;
  std::vector<Span> comments;
};

size_t lineBreaksIn(const char* begin, const char* end) {
  const llvm::StringRef text = Span{begin, end}.text();
  return text.count('\n') + text.count('\r') - text.count("\r\n");
}

class Printer {
public:
  Printer(llvm::StringRef text, const Stream& stream)
      : text_(text), tokens_(stream.tokens), comments_(stream.comments), position_(text.begin()) {}

  std::vector<Line> run() {
    for (const auto& [index, token] : llvm::enumerate(tokens_)) {
      if (token.is(End))
        isAfterEnd_ = true;
      else
        print(token, index);
    }
    printComments(text_.end(), 0, /*isAfterBrace=*/false);
    return std::move(lines_);
  }

private:
  struct Bracket {
    const Token* token;
    /// Where it was printed, and how far that line is indented.
    Line::Anchor inside;
    size_t indent;
    /// Braces that have their statements on lines of their own.
    bool isBroken;
    size_t outerStatementLine;
  };

  size_t columnOf(const char* position) const {
    const llvm::StringRef before = Span{text_.begin(), position}.text();
    return widthOf(before.substr(before.find_last_of("\r\n") + 1));
  }

  bool isInBraces() const { return !open_.empty() && open_.back().token->is(LeftBrace); }
  bool isInRuleBody() const { return open_.size() == 1 && isInBraces() && item_->is(Rule, Fn, Pattern, Op); }
  bool startsStatement() const { return !last_ || isAfterEnd_ || last_->is(LeftBrace); }

  void print(const Token& token, size_t index) {
    const bool startsItem = open_.empty() && startsStatement();
    const bool startsOwnLine = startsStatement() && isInBraces() && open_.back().isBroken;
    const bool hasComment = !comments_.empty() && comments_.front().begin < token.begin;
    const bool keepsBreak = lineBreaksIn(position_, token.begin) > 0 && (hasComment || !token.is(LeftBrace));
    if (startsItem) {
      const bool standsApart = token.is(Rule, Test) || (last_ && last_->is(RightBrace));
      needsBlankLine_ = standsApart && !hasBlankLineBefore(token);
      item_ = &token;
    }
    if (startsItem || startsOwnLine || keepsBreak)
      breakLine(token);
    else if (isAfterEnd_ && !token.is(RightBrace))
      lines_.back().text += "; ";
    else if (needsSpace(token))
      lines_.back().text += ' ';

    Line& line = lines_.back();
    if (token.is(Before, Let, When, After) && isInRuleBody()) {
      line.keywordLength = token.size;
      line.opensBlock = tokens_[index + 1].is(LeftBrace) && spansLines(index + 1);
    }
    if (token.is(Assign) && isInBraces() && open_.size() > 1 && statementLine_ + 1 == lines_.size() &&
        !line.assignment && open_.back().isBroken)
      line.assignment = {line.text.size(), columnOf(token.begin), token.begin > last_->end() + 1};
    line.text += token.text();

    if (isOpener(token)) {
      // The header of an item may have gone on over several lines.
      open_.push_back({&token,
                       {lines_.size() - 1, line.text.size()},
                       open_.empty() && token.is(LeftBrace) ? 0 : line.indent,
                       token.is(LeftBrace) && ((open_.empty() && item_->is(Rule, Test)) || spansLines(index)),
                       statementLine_});
    } else if (isCloser(token)) {
      statementLine_ = open_.pop_back_val().outerStatementLine;
    }
    isAfterPrefix_ =
        token.is(Plus, Minus, Tilde, Star, StarStar) && (startsStatement() || !canEndExpression(*last_));
    last_ = &token;
    position_ = token.end();
    isAfterEnd_ = false;
  }

  bool spansLines(size_t opener) const {
    size_t closer = opener;
    for (int depth = 1; depth > 0;) {
      ++closer;
      depth += int{isOpener(tokens_[closer])} - int{isCloser(tokens_[closer])};
    }
    return lineBreaksIn(tokens_[opener].begin, tokens_[closer].begin) > 0;
  }

  bool hasBlankLineBefore(const Token& token) const {
    const char* from = position_;
    for (const Span comment : comments_.take_while([&](Span each) { return each.begin < token.begin; }))
      if (lineBreaksIn(std::exchange(from, comment.end), comment.begin) > 1)
        return true;
    return lineBreaksIn(from, token.begin) > 1;
  }

  bool needsSpace(const Token& token) const {
    if (token.is(Dot))
      return last_->is(Int, Float);
    if (token.is(SliceColon) && last_->is(Comma))
      return true;
    if (last_->is(LeftParen, LeftBracket, Dot, At, SliceColon, TextStart, TextMiddle) || isAfterPrefix_ ||
        token.is(TextMiddle, TextEnd) ||
        token.is(RightParen, RightBracket, Comma, LastComma, Colon, SliceColon, Question, At))
      return false;
    return !(token.is(LeftParen, LeftBracket) && canEndExpression(*last_));
  }

  /// What continues a statement stands one step further in than the line of its bracket, or of its start.
  void breakLine(const Token& token) {
    const bool isContinuation = !startsStatement() || (!open_.empty() && !isInBraces());
    size_t inner = open_.empty() ? 0 : open_.back().indent + indentStep;
    if (isContinuation && (open_.empty() || isInBraces()) && !token.is(LeftBrace))
      inner += indentStep;
    const bool isAfterBrace = last_ && last_->is(LeftBrace);
    const bool hadComments = printComments(token.begin, inner, isAfterBrace);
    const bool keepsBlankLine = !isContinuation && !token.is(RightBrace) && (hadComments || !isAfterBrace);
    Line& line = startLine(isCloser(token) ? open_.back().indent : inner,
                           keepsBlankLine && lineBreaksIn(position_, token.begin) > 1);
    if (!isContinuation) {
      statementLine_ = lines_.size() - 1;
      return;
    }
    lines_[statementLine_].assignment.reset();
    line.isBetweenSections = lines_[statementLine_].keywordLength > 0;
    if (open_.empty() || isInBraces() || isCloser(token))
      return;
    const Bracket& bracket = open_.back();
    const bool isFollowed = lineBreaksIn(bracket.token->begin, bracket.token[1].begin) == 0;
    if (isFollowed && columnOf(token.begin) == columnOf(bracket.token->end()))
      line.anchor = bracket.inside;
  }

  /// Returns whether any had a line of its own.
  bool printComments(const char* end, size_t indent, bool isAfterBrace) {
    bool hasOwnLine = false;
    while (!comments_.empty() && comments_.front().begin < end) {
      const Span comment = comments_.consume_front();
      const size_t lineBreaks = lineBreaksIn(position_, comment.begin);
      if (lineBreaks == 0 && !lines_.empty()) {
        lines_.back().text.append(std::max<size_t>(1, Span{position_, comment.begin}.text().count(' ')), ' ');
      } else {
        startLine(indent, lineBreaks > 1 && (hasOwnLine || !isAfterBrace)).isBetweenSections =
            isInRuleBody() || (!open_.empty() && !isInBraces() && lines_[statementLine_].keywordLength > 0);
        hasOwnLine = true;
      }
      lines_.back().text += comment.text().rtrim();
      position_ = comment.end;
    }
    return hasOwnLine;
  }

  Line& startLine(size_t indent, bool isAfterBlankLine) {
    if ((std::exchange(needsBlankLine_, false) || isAfterBlankLine) && !lines_.empty())
      lines_.emplace_back();
    Line& line = lines_.emplace_back();
    line.indent = indent;
    return line;
  }

  llvm::StringRef text_;
  llvm::ArrayRef<Token> tokens_;
  /// Those that are yet to be printed.
  llvm::ArrayRef<Span> comments_;
  std::vector<Line> lines_;

  /// The end of the last token or comment.
  const char* position_;
  const Token* item_ = nullptr;
  const Token* last_ = nullptr;
  llvm::SmallVector<Bracket> open_;
  size_t statementLine_ = 0;
  bool isAfterEnd_ = false;
  bool isAfterPrefix_ = false;
  bool needsBlankLine_ = false;
};

} // namespace

std::optional<std::string> formatRules(const SourceFile& source, const Limits& limits,
                                       Diagnostics& diagnostics) {
  const size_t errorsBefore = diagnostics.errorCount();
  parseRules(source, limits, diagnostics);
  if (diagnostics.errorCount() > errorsBefore)
    return std::nullopt;

  const Stream stream(source.text, limits);
  std::vector<Line> lines = Printer(source.text, stream).run();
  std::string text = joinLines(lines, source.text.split('\n').first.ends_with("\r") ? "\r\n" : "\n");
  // Spaces tell a few soft keywords from names.
  if (stream.saysTheSameAs(Stream(text, limits)))
    return text;
  diagnostics.error({source.text.begin(), source.text.begin()},
                    "formatting this file would change its meaning");
  return std::nullopt;
}

} // namespace rulec::formatter
