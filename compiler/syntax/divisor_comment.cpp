#include "compiler/syntax/divisor_comment.h"

#include "compiler/syntax/lexer.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::syntax {
namespace {

using enum TokenKind;

/// By custom, ops are capitalized and functions are not.
bool namesOp(const Token& token) { return token.is(Name) && llvm::isUpper(token.text().front()); }

/// Whether the name at `index` stands for a value, and not for a member, a callee or an attribute.
bool namesValue(llvm::ArrayRef<Token> tokens, size_t index) {
  if (!tokens[index].is(Name) || tokens[index + 1].is(LeftParen))
    return false;
  if (index == 0)
    return true;
  const Token& previous = tokens[index - 1];
  return !previous.is(Dot, Rule, Test) && !(previous.is(LeftParen, Comma) && tokens[index + 1].is(Assign));
}

/// Whether `words` could go on from a division sign, with operands and operators taking turns as they do not
/// in prose. `depth` counts the brackets that are open before them.
bool continuesExpression(llvm::ArrayRef<Token> words, size_t depth) {
  if (!words.front().is(Name, Int, Float, LeftParen, Minus))
    return false;
  const size_t outerDepth = depth;
  bool afterOperand = false;
  for (const auto& [index, word] : llvm::enumerate(words.drop_back())) {
    if (word.is(Name, Int, Float) || isLiteralWord(word.kind)) {
      if (afterOperand || (namesOp(word) && words[index + 1].is(LeftParen)))
        return false;
      afterOperand = true;
    } else if (isOpener(word)) {
      // A call has no space before its parenthesis; an aside has.
      if (afterOperand && words[index - 1].end() != word.begin)
        return false;
      ++depth;
      afterOperand = false;
    } else if (isCloser(word)) {
      if (depth-- == 0)
        return false;
      afterOperand = true;
    } else if (word.is(Minus, Not, Colon) ||
               (afterOperand && (isBinaryOperator(word.kind) || word.is(Dot, If, Else, For))) ||
               (word.is(In) && words[index - 1].is(Not)) || (depth > 0 && word.is(Comma, Assign))) {
      afterOperand = false;
    } else {
      return false;
    }
  }
  return depth <= outerDepth && (afterOperand || words.drop_back().back().is(Comma));
}

class DivisorFinder {
public:
  DivisorFinder(llvm::ArrayRef<Token> item, llvm::StringRef text) : item_(item), text_(text) {
    for (size_t i = 0; i + 1 < item.size(); ++i)
      if (namesValue(item, i))
        values_.insert(item[i].text());
  }

  std::vector<Token> run() {
    std::vector<Token> marked;
    for (const auto& [index, token] : llvm::enumerate(item_)) {
      marked.push_back(token);
      const bool couldBeNumber = advance(index);
      if (!token.hasTrailingComment || !couldBeNumber)
        continue;
      Token comment = Lexer(Span{token.end(), text_.end()}.text()).next();
      comment.kind = DivisorComment;
      comment.startsLine = false;
      if (readsAsDivisor(comment.text().drop_front(2), token))
        marked.push_back(comment);
    }
    return marked;
  }

private:
  struct Bracket {
    bool isUnclosed;
    bool yieldsNumber;
  };

  /// Notes where we are, and returns whether the token could end an expression that is a number.
  bool advance(size_t index) {
    const Token& token = item_[index];
    const Token& previous = item_[std::max<size_t>(index, 1) - 1];
    if (token.is(Fn, Op) || isRuleWord(token.kind) || isTestWord(token.kind))
      computes_ = token.is(Fn, Op, Let, When, After);
    if (index == 0 || previous.is(End, LeftBrace, Let, After, Given, Expect))
      statement_ = index;

    if (token.is(LeftParen)) {
      open_.push_back({token.isUnmatched, !namesOp(previous)});
    } else if (token.is(LeftBracket)) {
      const bool isType = index >= 2 && item_[index - 2].is(Colon, Const);
      open_.push_back({token.isUnmatched, canEndExpression(previous) && !isType});
    } else if (token.is(RightParen, RightBracket) && !open_.empty()) {
      return open_.pop_back_val().yieldsNumber;
    } else if (token.is(End)) {
      open_.clear();
    }
    return token.is(Name, Int, Float);
  }

  bool readsAsDivisor(llvm::StringRef comment, const Token& dividend) const {
    if (!computes_ && open_.empty() && !(item_[statement_].is(Const) && dividend.is(Int, Float)))
      return false;
    std::vector<Span> innerComments;
    const std::vector<Token> words = tokenize(comment, innerComments);
    const bool swallowsCloser = !open_.empty() && open_.back().isUnclosed && llvm::any_of(words, isCloser);
    if (!continuesExpression(words, open_.size()))
      return false;
    if (swallowsCloser)
      return true;

    // Words such as `unused` or `no-op` are told from divisors by not being defined. A statement's own target
    // is not defined yet.
    const bool assigns = item_[statement_ + 1].is(Assign);
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      const llvm::StringRef word = words[i].text();
      const bool isDefined = values_.contains(word) && !(assigns && word == item_[statement_].text());
      if (namesValue(words, i) && !isDefined)
        return false;
    }
    return true;
  }

  llvm::ArrayRef<Token> item_;
  llvm::StringRef text_;
  llvm::DenseSet<llvm::StringRef> values_;
  llvm::SmallVector<Bracket> open_;
  size_t statement_ = 0;
  /// Whether statements here are made of expressions, and not of patterns or a graph's nodes.
  bool computes_ = false;
};

} // namespace

void markDivisorComments(std::vector<Token>& item, llvm::StringRef text) {
  if (llvm::any_of(item, [](const Token& token) { return token.hasTrailingComment; }))
    item = DivisorFinder(item, text).run();
}

} // namespace rulec::syntax
