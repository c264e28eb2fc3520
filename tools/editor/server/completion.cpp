#include "tools/editor/server/completion.h"

#include "compiler/check/expressions.h"
#include "runtime/dialects/registry/registry.h"
#include "runtime/ir/dialect.h"
#include "tools/editor/server/describe.h"
#include "tools/editor/server/lookup.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::lsp {
namespace {

using llvm::lsp::CompletionItem;
using syntax::Token;
using syntax::TokenKind;
using Kind = llvm::lsp::CompletionItemKind;

class Completer {
public:
  Completer(const Document& document, const char* position) : document_(document), position_(position) {
    before_ =
        document.itemAt(position).take_while([&](const Token& token) { return token.begin < position; });
    if (!before_.empty() && before_.back().is(TokenKind::Name) && position <= before_.back().end())
      position_ = before_.consume_back().begin;
  }

  std::vector<CompletionItem> run() && {
    const llvm::StringRef gap =
        before_.empty() ? "\n" : Span{before_.back().end(), std::max(position_, before_.back().end())}.text();
    const bool isInComment =
        gap.rsplit('\n').second.contains("//") || (!gap.contains('\n') && gap.contains("//"));
    if (isInComment || (!before_.empty() && position_ < before_.back().end()))
      return {};
    if (gap.contains('\n') &&
        llvm::count_if(before_, syntax::isOpener) == llvm::count_if(before_, syntax::isCloser) &&
        (before_.empty() || syntax::canEndExpression(before_.back())))
      addKeywords("dialect import pass rule test fn pattern ops op enum property option");
    else if (before_.front().word == TokenKind::Dialect)
      addAll(dialectNames(), Kind::Module);
    else if (before_.size() == 1 && before_.front().word == TokenKind::Test)
      addTestSubjects();
    else if (before_.size() == 2 && before_[0].word == TokenKind::Test && before_[1].word == TokenKind::Pass)
      addPasses();
    else if (before_.back().is(TokenKind::Dot))
      addMembers(dottedNameEnding(before_.drop_back()));
    else
      addOperands(gap.contains('\n'));
    return std::move(items_);
  }

private:
  /// What is added first is listed first.
  void add(llvm::StringRef label, Kind kind, std::string detail = "", std::string inserted = "") {
    if (!seen_.insert(inserted.empty() ? label : inserted).second)
      return;
    CompletionItem& item = items_.emplace_back(label, kind, fmt::format("{:05}", items_.size()));
    item.detail = std::move(detail);
    item.insertText = std::move(inserted);
  }

  template <typename Names> void addAll(const Names& names, Kind kind) {
    for (const llvm::StringRef name : names)
      add(name, kind);
  }

  void addKeywords(llvm::StringRef words) { addAll(llvm::split(words, ' '), Kind::Keyword); }

  std::vector<const OpSchema*> callee() const { return document_.versionsOf(openCallee(before_), position_); }

  void addArguments(llvm::StringRef prefix) {
    const std::vector<const OpSchema*> versions = callee();
    const bool isParameter = document_.isInHeadOfOp(position_);
    for (const OpSchema* version : llvm::reverse(versions))
      for (const Parameter& parameter : version->parameters) {
        const bool isData = parameter.storage == Storage::Operand && parameter.kind == ArgumentKind::Tensor &&
                            parameter.presence != Presence::Optional;
        if (llvm::StringRef name = parameter.name.str();
            !isData && parameter.storage != Storage::Missing && name.consume_front(prefix))
          add(name, Kind::Field, signatureOf(parameter), name.str() + (isParameter ? "" : " = "));
      }
  }

  void addOpsAndHelpers(llvm::StringRef prefix) {
    for (const ast::Item* helper : document_.helpers())
      if (llvm::StringRef name = helper->name.text; name.consume_front(prefix))
        add(name, Kind::Function, helper->documentation);
    if (const OpReference* ops = document_.opsAt(position_))
      for (llvm::StringRef name : ops->opNames())
        if (name.consume_front(prefix))
          add(name, Kind::Class);
  }

  /// After `base.`, which begins a dotted name or else is an expression.
  void addMembers(llvm::StringRef base) {
    addArguments(base.str() + ".");
    addOpsAndHelpers(base.str() + ".");
    addAll(document_.membersOf(base), Kind::EnumMember);
    if (!items_.empty())
      return;
    for (const llvm::StringRef name : check::spellingsOf(check::Notation::Property))
      add(name, Kind::Property, signaturesOfBuiltin(check::Notation::Property, name));
    if (const Dialect* dialect = document_.dialect())
      for (const Parameter& property : dialect->valueProperties())
        add(property.name.str(), Kind::Property, signatureOf(property));
    for (const ast::Item* property : document_.properties())
      add(property->name.text, Kind::Property, property->documentation);
  }

  void addTestSubjects() {
    for (const ast::Rule& rule : document_.file().rules)
      add(rule.name.text, Kind::Reference);
    addKeywords("pass");
  }

  void addPasses() {
    for (const ast::Pass& pass : document_.file().passes)
      add(pass.name.text, Kind::Reference);
    add(defaultPassName, Kind::Reference);
  }

  void addOperands(bool startsLine) {
    if (before_.back().is(TokenKind::LeftParen, TokenKind::Comma))
      addArguments("");
    else if (before_.back().is(TokenKind::Assign))
      addEnumerators(findParameter(callee(), dottedNameEnding(before_.drop_back())));
    else if (startsLine || before_.back().is(TokenKind::LeftBrace))
      addKeywords(before_.front().word == TokenKind::Test ? "given expect input const output opset unchanged"
                  : before_.front().word == TokenKind::Rule ? "before let when after priority changes"
                                                            : "let when for");
    for (const check::Local* local : document_.localsAt(position_))
      add(local->name, Kind::Variable, local->type.str());
    addOpsAndHelpers("");
    for (const llvm::StringRef name : check::spellingsOf(check::Notation::Function))
      add(name, Kind::Function, signaturesOfBuiltin(check::Notation::Function, name));
    addAll(check::ExpressionChecker::specialFunctions, Kind::Function);
    addKeywords("shared const true false none");
  }

  void addEnumerators(const Parameter* parameter) {
    if (parameter && parameter->enumeration)
      addAll(parameter->enumeration->members, Kind::EnumMember);
  }

  const Document& document_;
  /// Where the word begins, and the tokens of its item up to there.
  const char* position_;
  llvm::ArrayRef<Token> before_;
  std::vector<CompletionItem> items_;
  llvm::StringSet<> seen_;
};

} // namespace

std::vector<CompletionItem> complete(const Document& document, const char* position) {
  return Completer(document, position).run();
}

} // namespace rulec::lsp
