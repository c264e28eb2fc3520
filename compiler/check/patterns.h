// Checks `before`. The syntax is walked once for each combination of alternatives, and each walk gives a
// `Variant`: slots that spell the structure, and steps that test all the rest.
#pragma once

#include "compiler/check/checker.h"

#include <llvm/ADT/DenseSet.h>

#include <functional>

namespace rulec::check {

/// How many combinations of alternatives a pattern may have, and how many ops each.
inline constexpr size_t maxVariants = 1024;
inline constexpr size_t maxPatternOps = 256;
/// In one pattern, counting the items that other items use.
inline constexpr size_t maxItemUses = 1024;

class PatternChecker {
public:
  explicit PatternChecker(Checker& checker)
      : checker_(checker), build_(checker.build), diagnostics_(checker.diagnostics) {}

  /// Binds in `scope` the names that the pattern binds. No variants if it has an error.
  std::vector<Variant> checkBefore(const ast::Section& before, Scope& scope);
  /// Finds the mistakes of a `pattern` item and the types of its parameters, unless that has been done.
  void checkItem(Helper& helper);

private:
  /// The names of the rule, or of one use of a `pattern` item.
  struct Names {
    Names(Checker& checker, const ast::File& file, bool belongToRule)
        : scope(checker, file), belongToRule(belongToRule) {}

    Scope scope;
    bool belongToRule;
    /// Whose body they are the names of.
    const Helper* item = nullptr;
    /// Each `f@...`, found ahead so that `f(...)` may come first.
    llvm::StringMap<const ast::CallExpr*> opBinders;
  };

  /// What a pattern other than an op is matched against.
  struct Subject {
    Expr value;
    /// How the error messages call it.
    std::string description;
    /// Rounds a float literal as the subject stores its numbers.
    std::function<Expr(Expr)> round;
  };

  /// One `|` that the current walk has passed.
  struct Choice {
    size_t taken;
    size_t count;
    Span span;
  };

  // patterns.cpp
  void forEachVariant(Span span, llvm::function_ref<void()> walk);
  const ast::Expr& chooseAlternative(const ast::Expr& syntax);
  std::vector<Variant> collectVariants(Span span, Scope& scope, llvm::function_ref<void(Names&)> walk);
  static void findOpBinders(const ast::Expr& syntax, llvm::StringMap<const ast::CallExpr*>& binders);
  void checkStatements(llvm::ArrayRef<const ast::Statement*> statements, Names& names);
  void checkStatement(const ast::Statement& statement, Names& names);
  bool bindSameNames(const Scope& first, const Scope& other);
  Slot slot(const ast::Expr& syntax, Names& names);
  void match(const ast::Expr& written, llvm::ArrayRef<Slot> results, Names& names);
  void matchOp(const ast::CallExpr& call, Span span, llvm::ArrayRef<Slot> results, Names& names);
  void matchStoredConstant(const ast::Section& before, Names& names);
  std::optional<OpChoice> opsOf(const ast::CallExpr& call, const Expr& node, Names& names);
  LocalId declare(llvm::StringRef name, const Type& type, Span span, Names& names);
  void nameSlot(llvm::StringRef name, const Slot& slot, Names& names);
  LocalId representative(LocalId local) const;

  // pattern_items.cpp
  void expand(Helper& helper, const ast::CallExpr& call, llvm::ArrayRef<Slot> results, Names& caller);
  /// What each parameter is bound to.
  std::vector<std::optional<LocalId>> matchBody(const Helper& helper, Span use, llvm::ArrayRef<Slot> results);
  void findTypesOfNames(Helper& helper);
  std::optional<Type> commonTypeOf(llvm::ArrayRef<LocalId> locals);
  LocalId widen(LocalId local, const Type& type, Span span);
  void matchParameter(const ast::Expr& pattern, const Subject& subject, Names& names);
  void matchOpsOfBlock(const ast::BlockExpr& block, llvm::ArrayRef<Slot> results, Names& names);
  void matchBlock(const ast::BlockExpr& block, llvm::ArrayRef<Slot> results, Names& names);
  void computeLines(const ast::BlockExpr& block, Names& names);
  void compute(const ast::Statement& statement, Names& names);

  // element_patterns.cpp
  EachPattern checkElement(const ast::Expr& syntax, llvm::ArrayRef<LocalId> common, Names& names);
  void matchEach(const ast::Expr& syntax, const Slot& star, Names& names);
  void matchReaders(const ast::Statement& statement, Names& names);

  // text_patterns.cpp
  void constrainText(const ast::TextExpr& syntax, Span span, const Subject& subject, Names& names);

  // constraints.cpp
  void require(Expr condition);
  void bind(llvm::StringRef name, const Subject& subject, Span span, Names& names);
  Expr same(Expr a, Expr b, Span span);
  /// The conjunction of what `add` requires. It may not bind names; `reason` says why.
  Expr testsOf(llvm::StringRef reason, Span span, llvm::function_ref<void()> add);
  void constrain(const ast::Expr& written, const Subject& subject, Names& names);
  void constrainOptional(const ast::Expr& syntax, const Subject& subject, Names& names);
  void constrainType(const ast::ValueType& type, const Subject& subject, Names& names);
  void constrainEachType(const ast::ValueType& type, Expr values, Names& names);
  void constrainList(llvm::ArrayRef<ast::Expr> elements, Span span, Subject subject, Names& names);
  void constrainNear(const ast::CallExpr& approx, Span span, const Subject& subject, Names& names);
  void constrainEqual(const ast::Expr& syntax, const Subject& subject, Names& names);
  void matchArgument(const ast::Argument& argument, const OpChoice& ops, const Expr& node, Names& names);

  Checker& checker_;
  ExprBuilder& build_;
  Diagnostics& diagnostics_;

  /// A name has one local in all variants, so that the rest of the rule is checked once.
  llvm::StringMap<LocalId> ruleLocals_;
  std::vector<Choice> choices_;
  size_t nextChoice_ = 0;
  Variant variant_;
  /// Of the steps that are being added.
  Purpose purpose_ = Purpose::Constraint;
  size_t itemUses_ = 0;
  /// The `round` of what each local was bound to, for the arguments of a `pattern` item.
  std::map<LocalId, std::function<Expr(Expr)>> roundings_;
  /// The locals that `let` and `where` have bound.
  llvm::DenseSet<LocalId> computed_;
  /// Inside a `shared` use of a `pattern` item.
  bool isShared_ = false;
  /// Set inside `testsOf`.
  llvm::StringRef cannotBind_;
};

/// A name, or `_`, under any `?` and `: type`; null for another form.
const ast::NameExpr* coreName(const ast::Expr& syntax);
/// Whether it is `x?` or `x?: type`.
bool isOptionalPattern(const ast::Expr& syntax);

} // namespace rulec::check
