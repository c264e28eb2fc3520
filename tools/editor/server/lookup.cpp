#include "tools/editor/server/lookup.h"

#include "runtime/ir/dialect.h"
#include "tools/editor/server/describe.h"

#include <filesystem>

namespace rulec::lsp {
namespace {

using syntax::Token;
using syntax::TokenKind;

/// The local that the checker resolved the word at `position` to, if it got that far.
const check::Local* localReadAt(const check::Program& program, const char* position) {
  const check::Local* found = nullptr;
  const auto visit = [&](const check::Expr& expr) {
    if (expr.kind == check::Expr::Local && expr.span.begin == position &&
        expr.span.text() == program.locals[expr.local].name)
      found = &program.locals[expr.local];
  };
  for (const check::Function& function : program.functions)
    function.body.walk(visit);
  for (const check::Rule& rule : program.rules)
    for (const check::Step& step : rule.body)
      step.value.walk(visit);
  return found;
}

class Lookup {
public:
  /// `upTo` ends with the word, and `rest` is the remainder of its item.
  Lookup(const Document& document, llvm::ArrayRef<Token> upTo, llvm::ArrayRef<Token> rest)
      : document_(document), upTo_(upTo), rest_(rest), word_(upTo.back().span()) {}

  std::optional<Symbol> run() {
    if (upTo_.back().is(TokenKind::String))
      return upTo_.front().word == TokenKind::Import ? importedFile() : std::nullopt;
    if (upTo_.size() == 2 && llvm::is_contained({TokenKind::Rule, TokenKind::Test}, upTo_.front().word))
      return itemNamed(llvm::make_pointer_range(document_.file().rules), word_.text());
    if (upTo_.size() == 3 && upTo_[0].word == TokenKind::Test && upTo_[1].word == TokenKind::Pass)
      return itemNamed(llvm::make_pointer_range(document_.file().passes), word_.text());
    for (const auto attempt : {&Lookup::argument, &Lookup::property, &Lookup::local, &Lookup::helperOrOp,
                               &Lookup::enumerator, &Lookup::builtin})
      if (std::optional<Symbol> symbol = (this->*attempt)())
        return symbol;
    return std::nullopt;
  }

private:
  bool isMember() const { return upTo_.size() > 1 && upTo_.end()[-2].is(TokenKind::Dot); }

  std::vector<const OpSchema*> callee() const { return document_.versionsOf(openCallee(upTo_), word_.begin); }

  /// With the dots and names on both sides of the word, and the token after those.
  std::pair<llvm::StringRef, const Token*> dottedName() const {
    const Token* end = rest_.begin();
    while (rest_.end() - end >= 2 && end[0].is(TokenKind::Dot) && end[1].is(TokenKind::Name))
      end += 2;
    return {dottedNameEnding({upTo_.begin(), end}), end == rest_.end() ? nullptr : end};
  }

  std::optional<Symbol> importedFile() {
    const auto folder = std::filesystem::path(document_.source().path).parent_path();
    const SourceFile* file =
        document_.parsedFile((folder / word_.text().trim("\"'").str()).lexically_normal().native());
    if (!file)
      return std::nullopt;
    return Symbol{word_, codeBlock(file->path), Span{file->text.begin(), file->text.begin()}};
  }

  template <typename Items> std::optional<Symbol> itemNamed(const Items& items, llvm::StringRef name) const {
    for (const ast::Item* item : items)
      if (item->name.text == name.trim('`'))
        return Symbol{word_, describeItem(*item), item->name.span};
    return std::nullopt;
  }

  std::optional<Symbol> argument() {
    const auto [name, next] = dottedName();
    const Parameter* parameter =
        next && next->is(TokenKind::Assign) ? findParameter(callee(), name) : nullptr;
    return parameter ? std::optional(Symbol{word_, codeBlock(signatureOf(*parameter)), {}}) : std::nullopt;
  }

  /// After a dot, in its own item, or before the `=` of a `with`.
  std::optional<Symbol> property() {
    const bool isDeclaration = upTo_.size() == 2 && upTo_.front().word == TokenKind::Property;
    const bool isSetting = !rest_.empty() && rest_.front().is(TokenKind::Assign) && upTo_.size() > 1 &&
                           upTo_.end()[-2].is(TokenKind::LeftParen, TokenKind::Comma) && callee().empty();
    if (!isMember() && !isDeclaration && !isSetting)
      return std::nullopt;
    return itemNamed(document_.properties(), word_.text());
  }

  /// In a pattern or a faulty rule, the last binding up to here is the best guess, and else the first.
  std::optional<Symbol> local() {
    if (!document_.program())
      return std::nullopt;
    // The parameters of a body may be dotted, as their attributes are.
    const llvm::StringRef name = isMember() ? dottedNameEnding(upTo_) : word_.text().trim('`');
    const check::Local* found = localReadAt(*document_.program(), word_.begin);
    if (!found && !name.empty())
      for (const check::Local* candidate : document_.localsAt(word_.begin))
        if (candidate->name == name && (!found || candidate->span.begin <= word_.begin))
          found = candidate;
    if (!found)
      return std::nullopt;
    return Symbol{word_, codeBlock(fmt::format("{}: {}", found->name, found->type)), found->span};
  }

  std::optional<Symbol> helperOrOp() {
    const llvm::StringRef name = dottedName().first;
    const std::vector<const OpSchema*> versions = document_.versionsOf(name, word_.begin);
    std::optional<Symbol> helper = itemNamed(document_.helpers(), name);
    if (versions.empty() || (helper && !versions.back()->isDeclared))
      return helper;
    const OpReference& ops = *document_.opsAt(word_.begin);
    // Its item has result types, which a signature lacks.
    if (helper && ops.bodiesOf(name).empty())
      return Symbol{word_, helper->description + "\n\nIt has no body.", helper->definition};
    const bool isOfDialect = &ops == document_.opsAt(document_.source().text.begin());
    return Symbol{word_, ops.describeOp(name, codeBlock),
                  isOfDialect ? document_.placeOfOp(name) : std::nullopt};
  }

  /// Either word of `Layout.NCHW`, or a bare member.
  std::optional<Symbol> enumerator() {
    const llvm::StringRef name = dottedName().first;
    const auto [qualifier, member] =
        name.contains('.') ? name.rsplit('.') : std::pair(llvm::StringRef(), name);
    const ast::EnumDeclaration* item = document_.enumerationWith(member, qualifier);
    return item ? std::optional(Symbol{word_, describeItem(*item), item->name.span}) : std::nullopt;
  }

  std::optional<Symbol> builtin() {
    if (isMember() && document_.dialect())
      for (const Parameter& property : document_.dialect()->valueProperties())
        if (property.name.str() == word_.text())
          return Symbol{word_, codeBlock("value." + signatureOf(property)), {}};
    const std::string signatures =
        signaturesOfBuiltin(isMember() ? check::Notation::Property : check::Notation::Function, word_.text());
    return signatures.empty() ? std::nullopt : std::optional(Symbol{word_, codeBlock(signatures), {}});
  }

  const Document& document_;
  llvm::ArrayRef<Token> upTo_;
  llvm::ArrayRef<Token> rest_;
  Span word_;
};

} // namespace

std::optional<Symbol> symbolAt(const Document& document, const char* position) {
  const llvm::ArrayRef<Token> item = document.itemAt(position);
  const Token* word = llvm::find_if(item, [&](const Token& token) {
    return token.is(TokenKind::Name, TokenKind::String) && token.begin <= position && position <= token.end();
  });
  if (word == item.end())
    return std::nullopt;
  return Lookup(document, {item.begin(), word + 1}, {word + 1, item.end()}).run();
}

const Parameter* findParameter(llvm::ArrayRef<const OpSchema*> versions, llvm::StringRef name) {
  for (const OpSchema* version : llvm::reverse(versions))
    if (const Parameter* parameter = version->find(Name(name));
        parameter && parameter->storage != Storage::Missing)
      return parameter;
  return nullptr;
}

} // namespace rulec::lsp
