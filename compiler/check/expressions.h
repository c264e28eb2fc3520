// Checks the expressions of `let`, `when`, `after` and `fn`.
#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// What is known of the results of an op that `after` builds.
struct ResultShape {
  /// Without it, the op has one result and the expression is that value; else it is the list of results.
  std::optional<Expr> count;
  /// For the check against the schema.
  size_t writtenCount = 1;
  bool hasStar = false;
  /// The value that the first result replaces.
  std::optional<Expr> replaced;
};

class ExpressionChecker {
public:
  explicit ExpressionChecker(Scope& scope)
      : scope_(scope), checker_(scope.checker), build_(scope.checker.build),
        diagnostics_(scope.checker.diagnostics) {}

  /// `hint` is the type that the context would like, if any. It only settles what `item` means.
  Expr infer(const ast::Expr& syntax, const Type& hint = {});
  /// `what` names the place for an error: "the index".
  Expr check(const ast::Expr& syntax, const Type& type, llvm::StringRef what);
  Expr condition(const ast::Expr& syntax);
  Expr iterable(const ast::Expr& syntax, const Type& hint = {});
  /// Narrows the optionals that cannot be `none` if the condition has that outcome.
  void assume(const ast::Expr& condition, bool outcome);

  /// Whether `syntax` just builds an op, with or without `like` and `with`.
  bool isPlainOp(const ast::Expr& syntax);
  /// The right side of an assignment. `results` is asked only if that is an op or, for targets that take a
  /// list, a conditional with an op in a branch.
  Expr assigned(const ast::Expr& syntax, bool takesList, llvm::function_ref<ResultShape()> results);

  /// `core`, with what the `like` and `with` of `syntax` say of it. It is what they follow, checked already.
  Expr describe(const ast::Expr& syntax, Expr core);
  /// Appends the steps of the line `target = source`.
  void assignProperty(const ast::MemberExpr& target, const ast::Expr& source, std::vector<Step>& steps);

  /// One part of `value` for each of `count` targets, of which the one at `star`, if any, takes a list.
  /// `steps` gets what must run first: a step of `purpose` that evaluates `value`, and any test of its
  /// length.
  std::vector<Expr> unpack(Expr value, size_t count, std::optional<size_t> star, Purpose purpose,
                           std::vector<Step>& steps);

  /// Functions that are not in the table of primitives, since they decide how their arguments are evaluated.
  static constexpr llvm::StringRef specialFunctions[] = {"all", "any", "first", "surely"};

private:
  // expressions.cpp
  Expr visit(const ast::NameExpr& name, Span span, const Type& hint);
  Expr visit(const ast::ListExpr& list, Span span, const Type& hint);
  Expr visit(const ast::ComprehensionExpr& comprehension, Span span, const Type& hint);
  Expr visit(const ast::ConditionalExpr& conditional, Span span, const Type& hint);
  Expr visit(const ast::MemberExpr& member, Span span, const Type& hint);
  Expr visit(const ast::IndexExpr& index, Span span, const Type& hint);
  Expr visit(const ast::SliceExpr& slice, Span span, const Type& hint);
  Expr indexAxis(Expr tensor, int64_t axis, const ast::Expr& index, Span span);
  /// Appends the start, the stop and the step.
  void addBounds(const ast::SliceExpr::Subscript& range, Span span, std::vector<Expr>& arguments);
  Expr inferAssuming(const ast::Expr& condition, bool outcome, const ast::Expr& syntax, const Type& hint);
  Expr choose(const ast::ConditionalExpr& conditional, const Type& hint,
              llvm::function_ref<Expr(const ast::Expr&)> checkBranch);
  Expr requireList(Expr list);
  Expr clauses(const ast::ComprehensionExpr& comprehension, size_t index, const Type& hint, Type& element);
  Expr globalName(llvm::StringRef name, Span span);
  /// The type that takes in both; reports it if there is none. `what` is plural: "the branches".
  Type unify(const Type& a, const Expr& b, const Type& hint, llvm::StringRef what);

  // operators.cpp
  Expr visit(const ast::UnaryExpr& unary, Span span, const Type& hint);
  Expr visit(const ast::BinaryExpr& binary, Span span, const Type& hint);
  Expr visit(const ast::ComparisonExpr& comparison, Span span, const Type& hint);
  Expr number(const ast::Expr& syntax, const Type& hint);
  Expr optional(const ast::Expr& syntax, const Type& hint);
  Expr isNone(const ast::Expr& syntax, Span span);
  Expr coalesce(const ast::BinaryExpr& binary, Span span, const Type& hint);
  Expr comparisons(const ast::ComparisonExpr& comparison, size_t index, Expr left);
  Expr compare(ast::BinaryOperator op, Expr left, Expr right, Span span);
  Expr contains(Expr container, Expr element, Span span);

  // calls.cpp
  /// Whether the call builds an op, as opposed to calling a function.
  bool buildsOp(const ast::CallExpr& call);
  Expr visit(const ast::CallExpr& call, Span span, const Type& hint);
  Expr invoke(const Function& function, const ast::CallExpr& call, Span span);
  Expr callBuiltin(const ast::Identifier& identifier, const ast::CallExpr& call, Span span, const Type& hint);
  Expr callSpecial(llvm::StringRef name, const ast::CallExpr& call, Span span, const Type& hint);
  Expr extremumOfArguments(Instruction function, std::vector<Expr> arguments, Span span);
  std::optional<std::vector<const ast::Expr*>> arrange(const ast::CallExpr& call,
                                                       llvm::ArrayRef<llvm::StringRef> names, Span span);
  Expr unknownFunction(const ast::Identifier& name, const ast::CallExpr& call);
  /// Checks the arguments of a call that is in error, for the mistakes and the uses of names in them.
  Expr abandon(const ast::CallExpr& call, Span span);

  // statements.cpp
  Expr visit(const ast::BlockExpr& block, Span span, const Type& hint);
  // text_patterns.cpp
  Expr visit(const ast::TextExpr& text, Span span, const Type& hint);

  // descriptions.cpp
  Expr describable(Expr value);
  void addDescriptions(const ast::Expr& syntax, const Expr& values, bool isMatched,
                       std::vector<Expr>& actions);
  Expr takeProperties(const Expr& values, bool isMatched, const ast::Expr& syntax);
  Expr setProperty(const Expr& values, bool isMatched, const ast::Identifier& name, const ast::Expr& source);
  Expr makeType(Expr dtype, const ast::Expr& shape, Span span);

  // subgraphs.cpp
  Expr buildSubgraph(const ast::GraphExpr& graph, Span span, const Expr& builder);
  Expr callInline(const ast::CallExpr& call, Span span);

  // op_calls.cpp
  Expr buildOp(const ast::CallExpr& call, Span span, ResultShape results);
  Expr addOperand(const Expr& builder, Expr operand);
  Expr setArgument(const Expr& builder, const OpChoice& ops, const ast::Argument& argument);
  Expr setArgument(const Expr& builder, const ast::Identifier& name, const Parameter* parameter, Expr value);

  Scope& scope_;
  Checker& checker_;
  ExprBuilder& build_;
  Diagnostics& diagnostics_;
};

} // namespace rulec::check
