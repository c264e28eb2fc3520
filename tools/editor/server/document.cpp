#include "tools/editor/server/document.h"

#include "compiler/syntax/lexer.h"
#include "runtime/ir/dialect.h"
#include "tools/editor/lint/lint.h"

#include <llvm/ADT/SetVector.h>

#include <filesystem>

namespace rulec::lsp {

using syntax::Token;
using syntax::TokenKind;

Document::Document(const std::string& path, const OpenFiles& files, const Limits& limits)
    : compilation_(limits, {.keepsFaultyPrograms = true}), opsOfBodies_(dialectOfBodies(), limits) {
  for (const auto& [other, text] : files)
    if (other != path)
      compilation_.provide(other, text);
  source_ = &compilation_.addText(path, files.at(path));
  if (compilation_.run())
    for (const CompiledRules& rules : compilation_.results())
      lint::lint(rules, compilation_.diagnostics());
  diagnostics_ = compilation_.diagnostics().sorted();
  if (!compilation_.results().empty()) {
    rules_ = &compilation_.results().front();
    ops_.emplace(*rules_->dialect, limits, &compilation_);
  }

  std::vector<Span> comments;
  tokens_ = syntax::tokenize(source_->text, comments);
  tokens_.pop_back();
}

const SourceFile* Document::parsedFile(llvm::StringRef path) const {
  for (const ast::File& each : compilation_.parsedFiles())
    if (pathOf(*each.source) == path)
      return each.source;
  return nullptr;
}

std::vector<const ast::Item*> Document::properties() const {
  std::vector<const ast::Item*> items;
  for (const ast::File& each : compilation_.parsedFiles())
    llvm::append_range(items, llvm::make_pointer_range(each.properties));
  return items;
}

std::vector<const ast::Item*> Document::helpers() const {
  std::vector<const ast::Item*> items;
  const auto add = [&](const auto& list) { llvm::append_range(items, llvm::make_pointer_range(list)); };
  for (const ast::File& each : compilation_.parsedFiles()) {
    add(each.functions);
    add(each.patterns);
    add(each.opSets);
    for (const ast::OpDeclaration& op : each.opDeclarations)
      if (!dialect() || dialect()->versionsOf(Name(op.name.text)).empty())
        items.push_back(&op);
    add(each.enumerations);
    add(each.options);
  }
  return items;
}

std::optional<Span> Document::placeOfOp(llvm::StringRef op) const {
  for (const ast::File& each : compilation_.parsedFiles())
    for (const ast::OpDeclaration& item : each.opDeclarations)
      for (const ast::Identifier& name : item.names())
        if (name.text == op)
          return name.span;
  return std::nullopt;
}

std::vector<llvm::StringRef> Document::membersOf(llvm::StringRef enumeration) const {
  std::vector<llvm::StringRef> members;
  for (const ast::File& each : compilation_.parsedFiles())
    for (const ast::EnumDeclaration& item : each.enumerations)
      if (item.name.text == enumeration)
        for (const ast::Identifier& member : item.members)
          members.emplace_back(member.text);
  if (members.empty() && dialect())
    for (const Enumeration* each : dialect()->enumerations())
      if (each->name == enumeration)
        return each->members;
  return members;
}

const ast::EnumDeclaration* Document::enumerationWith(llvm::StringRef member, llvm::StringRef name) const {
  for (const ast::File& each : compilation_.parsedFiles())
    for (const ast::EnumDeclaration& item : each.enumerations)
      if ((name.empty() || item.name.text == name) &&
          llvm::any_of(item.members, [&](const ast::Identifier& own) { return own.text == member; }))
        return &item;
  return nullptr;
}

const OpReference* Document::opsAt(const char* position) const {
  const llvm::ArrayRef<Token> item = itemAt(position);
  const bool isInBody = item.size() > 1 && (item[0].word == TokenKind::Op ? !isInHeadOfOp(position)
                                                                          : item[0].word == TokenKind::Fn &&
                                                                                servesBody(item[1].text()));
  return !ops_ ? nullptr : isInBody ? &opsOfBodies_ : &*ops_;
}

std::vector<const OpSchema*> Document::versionsOf(llvm::StringRef op, const char* position) const {
  const OpReference* ops = opsAt(position);
  return ops ? ops->versionsOf(op) : std::vector<const OpSchema*>();
}

bool Document::isInHeadOfOp(const char* position) const {
  const llvm::ArrayRef<Token> item = itemAt(position);
  if (item.empty() || item.front().word != TokenKind::Op)
    return false;
  int depth = 0;
  return llvm::none_of(item, [&](const Token& token) {
    const bool startsBody = depth == 0 && token.is(TokenKind::Assign, TokenKind::LeftBrace);
    depth += int{syntax::isOpener(token)} - int{syntax::isCloser(token)};
    return startsBody && token.begin < position;
  });
}

/// It goes by the text, since the checker keeps nothing of a body that has a mistake.
bool Document::servesBody(llvm::StringRef helper) const {
  llvm::StringMap<const ast::Function*> functions;
  llvm::SetVector<llvm::StringRef> called;
  for (const ast::File& each : compilation_.parsedFiles()) {
    for (const ast::Function& function : each.functions)
      functions.try_emplace(function.name.text, &function);
    for (const ast::OpDeclaration& op : each.opDeclarations)
      if (op.body)
        called.insert_range(namesCalledIn(op.body->span.text()));
  }
  for (size_t next = 0; next < called.size(); ++next)
    if (const ast::Function* function = functions.lookup(called[next]))
      called.insert_range(namesCalledIn(function->span.text()));
  return called.contains(helper);
}

llvm::ArrayRef<Token> Document::itemAt(const char* position) const {
  const auto startsItem = [&](const Token& token) {
    const bool isIndented =
        token.begin != source_->text.begin() && token.begin[-1] != '\n' && token.begin[-1] != '\r';
    return syntax::isItemWord(token.word) && !isIndented;
  };
  const Token* begin =
      llvm::partition_point(tokens(), [&](const Token& token) { return token.begin < position; });
  const Token* end = std::find_if(begin, tokens().end(), startsItem);
  while (begin != tokens().begin())
    if (startsItem(*--begin))
      break;
  return {begin, end};
}

std::vector<const check::Local*> Document::localsAt(const char* position) const {
  const llvm::ArrayRef<Token> item = itemAt(position);
  std::vector<const check::Local*> locals;
  if (!rules_ || item.empty())
    return locals;
  for (const check::Local& local : program()->locals)
    if (!local.name.empty() && local.name != "_" &&
        std::less_equal<>()(item.front().begin, local.span.begin) &&
        std::less<>()(local.span.begin, item.back().end()))
      locals.push_back(&local);
  llvm::stable_sort(locals, [](const auto* a, const auto* b) { return a->span.begin < b->span.begin; });
  return locals;
}

std::string pathOf(const SourceFile& file) { return std::filesystem::path(file.path).lexically_normal(); }

llvm::StringRef dottedNameEnding(llvm::ArrayRef<Token> tokens) {
  if (tokens.empty() || !tokens.back().is(TokenKind::Name))
    return {};
  const Span last = tokens.back().span();
  while (tokens.size() > 2 && tokens.end()[-2].is(TokenKind::Dot) && tokens.end()[-3].is(TokenKind::Name))
    tokens = tokens.drop_back(2);
  return tokens.back().span().through(last).text();
}

llvm::StringRef openCallee(llvm::ArrayRef<Token> tokens) {
  for (int depth = 0; !tokens.empty();) {
    const Token& token = tokens.consume_back();
    depth += syntax::isCloser(token) ? 1 : syntax::isOpener(token) ? -1 : 0;
    if (depth < 0)
      return token.is(TokenKind::LeftParen) ? dottedNameEnding(tokens) : "";
  }
  return {};
}

} // namespace rulec::lsp
