// Checks the lines of `let`, `when` and `after`, and of the blocks that share their forms.
#pragma once

#include "compiler/check/expressions.h"

#include <llvm/ADT/MapVector.h>

namespace rulec::check {

/// From a matched result to what replaces it.
using Replacements = llvm::MapVector<LocalId, LocalId>;

/// Appends what each line does to a list of steps, and declares its names in the scope.
class StatementChecker {
public:
  /// `purpose` is `Binding` for `let`, or `Build`. With `replacements`, assigning to a matched result
  /// replaces it.
  StatementChecker(Scope& scope, std::vector<Step>& steps, Purpose purpose,
                   Replacements* replacements = nullptr)
      : scope_(scope), checker_(scope.checker), build_(scope.checker.build),
        diagnostics_(scope.checker.diagnostics), expressions_(scope), steps_(steps), purpose_(purpose),
        replacements_(replacements) {}

  /// A line of `when`.
  void checkCondition(const ast::Statement& statement);
  /// An assignment or a loop.
  void check(const ast::Statement& statement);

private:
  /// A name on the left of `=`.
  struct Target {
    llvm::StringRef name;
    Span span;
    bool isStar = false;
    /// The `n` of `*parts[n]`.
    std::optional<Expr> length;
    /// The result of a matched op that it replaces.
    std::optional<LocalId> replaced;
  };
  struct Carried;

  // statements.cpp
  void checkAssignment(const ast::Statement& statement);
  std::vector<Target> targetsOf(const ast::Statement& statement);
  std::vector<Expr> divide(Expr value, llvm::ArrayRef<Target> targets);
  std::optional<LocalId> replacedBy(llvm::StringRef name, Span span);
  std::optional<LocalId> carriedResult(llvm::StringRef name) const;
  ResultShape resultShape(llvm::ArrayRef<Target> targets, Span span);
  Expr lengthOfResults(const Target& star);
  Expr nothingFor(Expr old);
  LocalId assign(const Target& target, Expr value);
  /// Evaluates `value` in a step of its own, and reads the result.
  Expr evaluate(Expr value);

  // loops.cpp
  void checkLoop(const ast::Statement& statement);
  std::vector<Carried> carriedBy(const ast::LoopStatement& loop);
  Expr checkTurns(const ast::LoopStatement& loop, Expr list, llvm::MutableArrayRef<Carried> carried);
  void bindTargets(llvm::ArrayRef<ast::Identifier> targets, Expr element);
  void handOn(Carried& carried);

  Scope& scope_;
  Checker& checker_;
  ExprBuilder& build_;
  Diagnostics& diagnostics_;
  ExpressionChecker expressions_;
  std::vector<Step>& steps_;
  Purpose purpose_;
  Replacements* replacements_;
  /// In the turn of a loop: the matched results that it carries, by name. It is the loop that replaces them.
  llvm::SmallDenseMap<llvm::StringRef, LocalId> carriedResults_;
};

} // namespace rulec::check
