// Lets ANTLR's parser read our tokens in place, and stops it at the first that does not fit.
#pragma once

#include "compiler/syntax/syntax_error.h"

#include <antlr4-runtime.h>

namespace rulec::syntax {

/// ANTLR needs only the type; the rest serves messages that we never let it write.
class AntlrToken final : public antlr4::Token {
public:
  explicit AntlrToken(const syntax::Token& token) : token_(&token) {}

  const syntax::Token& token() const { return *token_; }
  size_t getType() const override { return static_cast<size_t>(token_->kind); }

  std::string getText() const override { return token_->text().str(); }
  std::string toString() const override { return getText(); }
  size_t getLine() const override { return 0; }
  size_t getCharPositionInLine() const override { return 0; }
  size_t getChannel() const override { return DEFAULT_CHANNEL; }
  size_t getTokenIndex() const override { return 0; }
  size_t getStartIndex() const override { return 0; }
  size_t getStopIndex() const override { return 0; }
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  antlr4::CharStream* getInputStream() const override { return nullptr; }

private:
  const syntax::Token* token_;
};

/// The tokens of an item are adjacent, so a neighbour of the result is the neighbour in the source.
inline const Token& unwrap(const antlr4::Token* token) {
  return static_cast<const AntlrToken*>(token)->token();
}

inline Span spanOf(const antlr4::ParserRuleContext& context) {
  return unwrap(context.start).span().through(unwrap(context.stop).span());
}

/// No rule consumes the `EndOfInput` that ends the tokens, so the parser never reads past them.
class AntlrTokenStream final : public antlr4::TokenStream {
public:
  void assign(llvm::ArrayRef<Token> tokens) {
    tokens_.clear();
    for (const Token& token : tokens)
      tokens_.emplace_back(token);
    index_ = 0;
  }

  antlr4::Token* LT(ssize_t offset) override {
    const size_t index = index_ + offset - (offset > 0 ? 1 : 0);
    return index < tokens_.size() ? &tokens_[index] : nullptr;
  }
  size_t LA(ssize_t offset) override { return tokens_[index_ + offset - 1].getType(); }
  void consume() override { ++index_; }
  size_t index() override { return index_; }
  void seek(size_t index) override { index_ = index; }
  size_t size() override { return tokens_.size(); }
  antlr4::Token* get(size_t index) const override { return const_cast<AntlrToken*>(&tokens_[index]); }

  ssize_t mark() override { return 0; }
  void release(ssize_t /*marker*/) override {}
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  std::string getSourceName() const override { return {}; }
  std::string getText() override { return {}; }
  std::string getText(const antlr4::misc::Interval& /*interval*/) override { return {}; }
  std::string getText(antlr4::RuleContext* /*context*/) override { return {}; }
  std::string getText(antlr4::Token* /*start*/, antlr4::Token* /*stop*/) override { return {}; }

private:
  std::vector<AntlrToken> tokens_;
  size_t index_ = 0;
};

/// Throws a `SyntaxError`, which the generated rules do not catch.
class StopAtFirstError final : public antlr4::ANTLRErrorStrategy {
public:
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { stop(*parser); }
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override {
    stop(*parser);
  }

  void recover(antlr4::Parser* /*parser*/, std::exception_ptr /*error*/) override {}
  void reset(antlr4::Parser* /*parser*/) override {}
  void sync(antlr4::Parser* /*parser*/) override {}
  void reportMatch(antlr4::Parser* /*parser*/) override {}
  bool inErrorRecoveryMode(antlr4::Parser* /*parser*/) override { return false; }

private:
  [[noreturn]] static void stop(antlr4::Parser& parser) {
    SyntaxError error;
    error.index = parser.getTokenStream()->index();
    for (const ssize_t type : parser.getExpectedTokens().toList())
      if (type > 0)
        error.expected.set(type);
    throw SyntaxError(error);
  }
};

} // namespace rulec::syntax
