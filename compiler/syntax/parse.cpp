// Takes a file through the lexer, the layout and the parser, and keeps going after a mistake.

#include "compiler/syntax/parse.h"

#include "compiler/syntax/divisor_comment.h"
#include "compiler/syntax/item_parser.h"
#include "compiler/syntax/layout.h"
#include "compiler/syntax/lexer.h"
#include "compiler/syntax/literals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace rulec {
namespace syntax {
namespace {

using enum TokenKind;

/// Each mistake costs another parse of its item.
constexpr size_t maxErrorsPerItem = 20;

bool checkEncoding(llvm::StringRef text, Diagnostics& diagnostics) {
  const auto refuse = [&](const char* where, llvm::StringRef cause) {
    diagnostics.error({where, where}, "this file {}; save it as UTF-8 text", cause);
    return false;
  };
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}) ||
      (text.size() >= 2 && (text[0] == 0) != (text[1] == 0)))
    return refuse(text.begin(), "is in UTF-16");
  if (const size_t zero = text.find('\0'); zero != llvm::StringRef::npos)
    return refuse(text.begin() + zero, "holds binary data");
  const llvm::UTF8* position =
      std::find_if(text.bytes_begin(), text.bytes_end(), [](llvm::UTF8 byte) { return byte > 0x7F; });
  if (!llvm::isLegalUTF8String(&position, text.bytes_end()))
    return refuse(reinterpret_cast<const char*>(position), "is not valid UTF-8");
  return true;
}

/// Removes the statement around `index` and returns where it was, unless it is the whole item.
std::optional<size_t> dropStatement(std::vector<Token>& item, size_t index) {
  const auto braceStep = [](const Token& token) {
    return int{token.is(LeftBrace)} - int{token.is(RightBrace)};
  };
  size_t begin = index;
  for (int depth = 0; begin > 0 && !(depth == 0 && item[begin - 1].is(End, LeftBrace));)
    depth += braceStep(item[--begin]);
  size_t end = index;
  for (int depth = 0; end < item.size() && !(depth == 0 && item[end].is(End));)
    depth += braceStep(item[end++]);
  if (begin == 0 || end + 2 >= item.size())
    return std::nullopt;
  item.erase(item.begin() + static_cast<ptrdiff_t>(begin), item.begin() + static_cast<ptrdiff_t>(end + 1));
  return begin;
}

class FileParser {
public:
  FileParser(ast::File& file, FileKind kind, size_t maxNesting, Diagnostics& diagnostics)
      : file_(file), text_(file.source->text), isGraph_(kind == FileKind::Graph), maxNesting_(maxNesting),
        diagnostics_(diagnostics), layout_(tokenize(text_, file.comments), kind, maxNesting),
        parser_(file, maxNesting, diagnostics) {}

  void run(ParseOptions options) {
    for (const Span comment : file_.comments)
      if (const llvm::StringRef text = comment.text(); !text.starts_with("//")) {
        const Span opener{comment.begin, comment.begin + (text.starts_with('#') ? 1 : 2)};
        diagnostics_.error(opener, "a comment starts with '//', not '{}'", opener.text());
      }

    while (!layout_.atEnd()) {
      if (!options.parseTests && layout_.atTest()) {
        layout_.skipItem();
        continue;
      }
      std::vector<Token>& tokens = layout_.takeItem();
      markDivisorComments(tokens, text_);
      if (isGraph_)
        parse(tokens);
      else
        addItem(tokens);
    }
  }

private:
  void explain(const SyntaxError& error, llvm::ArrayRef<Token> tokens) {
    if (const Token& token = tokens[error.index]; token.is(TooDeep))
      reportTooDeep(token.span(), maxNesting_, diagnostics_);
    else
      report(error, tokens, isGraph_, diagnostics_);
  }

  /// Parses again without each statement that has a mistake. Returns whether anything was added to the file.
  bool parse(std::vector<Token>& tokens) {
    std::optional<size_t> dropped;
    for (size_t attempt = 0; attempt < maxErrorsPerItem; ++attempt) {
      const std::optional<SyntaxError> error =
          isGraph_ ? parser_.parseGraphLine(tokens) : parser_.parseItem(tokens);
      if (!error)
        return true;
      // A line that cannot even start is likely the rest of the one above it.
      if (error->index != dropped || tokens[error->index + 1].is(Name, LeftBrace))
        explain(*error, tokens);
      // With a brace missing, there is no telling where statements end.
      if (llvm::any_of(tokens, [](const Token& token) { return token.is(LeftBrace) && token.isUnmatched; }))
        return false;
      dropped = dropStatement(tokens, error->index);
      if (!dropped)
        return false;
    }
    return false;
  }

  void addItem(std::vector<Token>& tokens) {
    const Token first = tokens.front();
    const bool isStraySection = isRuleWord(first.word) || isTestWord(first.word);
    if (afterMistake_ && !isItemWord(first.kind) && (isStraySection || !looksLikeHeader(tokens)))
      return;
    // One brace too many has cut the item above short.
    if (isStraySection && lastItem_)
      lastItem_->isBroken = true;

    const size_t errorsBefore = diagnostics_.errorCount();
    const TokenKind kind = isStraySection ? Name : intendedItem(first);
    const bool isParsed = parse(tokens);
    lastItem_ = isParsed ? newestItem(kind) : addBrokenItem(kind, tokens);
    if (isParsed && kind == Test && diagnostics_.errorCount() == errorsBefore)
      checkSectionsOfTest(tokens);
    afterMistake_ = diagnostics_.errorCount() > errorsBefore;
    if (!lastItem_)
      return;
    lastItem_->span = first.span().through(tokens.back().span());
    lastItem_->documentation = documentationOf(first);
    lastItem_->isBroken = afterMistake_;
  }

  /// `word name`, not indented: an item with a misspelled keyword, and not what is left of the one above.
  bool looksLikeHeader(llvm::ArrayRef<Token> tokens) const {
    const Token& first = tokens.front();
    return first.is(Name) && tokens[1].is(Name, String) &&
           (first.begin[-1] == '\n' || first.begin[-1] == '\r');
  }

  void checkSectionsOfTest(llvm::ArrayRef<Token> tokens) {
    size_t count = 0;
    for (const Token& token : tokens) {
      if (!isTestWord(token.kind))
        continue;
      if (count == 2 || !token.is(count == 0 ? Given : Expect)) {
        diagnostics_.error(token.span(), "a test has one 'given' and then one 'expect'");
        return;
      }
      ++count;
    }
    if (count < 2)
      diagnostics_.error(file_.tests.back().name.span, "this test has no '{}'",
                         count == 0 ? "given" : "expect");
  }

  /// Calls `action` on the file's list of items of a kind, if that kind has names.
  template <typename Action> ast::Item* withItems(TokenKind kind, Action action) {
    switch (kind) {
    case Pass:
      return &action(file_.passes);
    case Rule:
      return &action(file_.rules);
    case Test:
      return &action(file_.tests);
    case Fn:
      return &action(file_.functions);
    case Pattern:
      return &action(file_.patterns);
    case Ops:
      return &action(file_.opSets);
    case Op:
      return &action(file_.opDeclarations);
    case Enum:
      return &action(file_.enumerations);
    case Option:
      return &action(file_.options);
    case Property:
      return &action(file_.properties);
    default:
      return nullptr;
    }
  }

  ast::Item* newestItem(TokenKind kind) {
    return withItems(kind, [](auto& items) -> ast::Item& { return items.back(); });
  }

  /// Defines the name alone, so that its uses are not mistakes too.
  ast::Item* addBrokenItem(TokenKind kind, llvm::ArrayRef<Token> tokens) {
    if (!tokens[1].is(Name) && !isReservedWord(tokens[1].kind))
      return nullptr;
    ast::Identifier name{textValue(tokens[1], diagnostics_), tokens[1].span()};
    for (size_t i = 2; tokens[i].is(Dot) && tokens[i + 1].is(Name); i += 2) {
      name.text += '.' + textValue(tokens[i + 1], diagnostics_);
      name.span.end = tokens[i + 1].end();
    }
    if (kind == Dialect && file_.dialects.empty())
      file_.dialects.push_back(name);
    ast::Item* item = withItems(kind, [](auto& items) -> ast::Item& { return items.emplace_back(); });
    if (item)
      item->name = std::move(name);
    return item;
  }

  std::string documentationOf(const Token& first) const {
    const auto end =
        llvm::partition_point(file_.comments, [&](Span comment) { return comment.begin < first.begin; });
    llvm::SmallVector<llvm::StringRef> lines;
    const char* next = first.begin;
    for (const Span comment : llvm::reverse(llvm::make_range(file_.comments.begin(), end))) {
      const llvm::StringRef before = Span{text_.begin(), comment.begin}.text().rtrim(" \t");
      const bool startsLine = before.empty() || before.ends_with('\n') || before.ends_with('\r');
      if (!startsLine || !Span{comment.end, next}.text().ltrim().empty())
        break;
      next = comment.begin;
      llvm::StringRef line = comment.text().rtrim();
      if (!line.consume_front("///") || line.starts_with('/'))
        continue;
      line.consume_front(" ");
      lines.push_back(line);
    }
    return llvm::join(llvm::reverse(lines), "\n");
  }

  ast::File& file_;
  llvm::StringRef text_;
  bool isGraph_;
  size_t maxNesting_;
  Diagnostics& diagnostics_;
  Layout layout_;
  ItemParser parser_;
  ast::Item* lastItem_ = nullptr;
  bool afterMistake_ = false;
};

ast::File parseFile(const SourceFile& source, FileKind kind, const Limits& limits, Diagnostics& diagnostics,
                    ParseOptions options) {
  ast::File file;
  file.source = &source;
  file.isText = checkEncoding(source.text, diagnostics);
  if (file.isText)
    FileParser(file, kind, limits.nesting, diagnostics).run(options);
  return file;
}

} // namespace
} // namespace syntax

ast::File parseRules(const SourceFile& source, const Limits& limits, Diagnostics& diagnostics,
                     ParseOptions options) {
  return syntax::parseFile(source, syntax::FileKind::Rules, limits, diagnostics, options);
}

ast::File parseGraph(const SourceFile& source, const Limits& limits, Diagnostics& diagnostics) {
  return syntax::parseFile(source, syntax::FileKind::Graph, limits, diagnostics, {});
}

std::vector<std::string> peekDialects(const SourceFile& source) {
  using enum syntax::TokenKind;
  syntax::Lexer lexer(source.text);
  syntax::Token token;
  const auto advance = [&] {
    do
      token = lexer.next();
    while (token.is(Comment));
  };
  const auto atName = [&] { return token.is(Name) && !token.startsLine; };

  bool afterKeyword = false;
  for (advance(); !token.is(EndOfInput) && !(afterKeyword && atName()); advance())
    afterKeyword = token.word == Dialect && token.startsLine;

  // Whoever parses the file will report its mistakes.
  const Sources noSources;
  Diagnostics ignored(noSources);
  std::vector<std::string> names;
  for (; atName(); advance()) {
    names.push_back(syntax::textValue(token, ignored));
    advance();
    if (!token.is(Comma))
      break;
  }
  return names;
}

} // namespace rulec
