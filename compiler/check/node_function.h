#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// A function of a node and a number of results, in which the parameters of an `op` item name the node's
/// operands and attributes. Result types and bodies are such functions.
class NodeFunction {
public:
  NodeFunction(Checker& checker, const ast::File& file, const OpSchema& schema, Span span)
      : scope(checker, file), checker_(checker), build_(checker.build), schema_(schema), span_(span),
        node_(build_.addLocal(Type::Node, span)), count_(build_.addLocal(Type::Int, span)) {}

  /// A parameter is the attribute of its name, or else the next operand.
  void bind(llvm::ArrayRef<ast::Parameter> parameters);
  /// Binds `result`, `results` and `op_name`, unless parameters have these names.
  void bindOwnNames();
  /// Declines for a node with an operand or an attribute that is neither bound nor at its default.
  void requireNothingElse();

  Expr node() const { return build_.read(node_, span_); }
  /// A list, from a type or a dtype or, for a star, from a list of either.
  Expr asTypes(Expr value, bool isStarred);
  /// `what` names it, if it has to be reported for looking beyond the node.
  Function finish(Expr value, llvm::StringRef what);

  Scope scope;

private:
  Expr call(Instruction instruction, std::vector<Expr> arguments, const Type& result = {}) {
    return build_.call(instruction, std::move(arguments), span_, result);
  }
  void declare(llvm::StringRef name, Span span, Expr value);
  Expr namesBound() const;
  Expr readOperand(const ast::Parameter& written);
  Expr readAttribute(const ast::Parameter& written, const Parameter* attribute);
  Expr asType(Expr value);

  Checker& checker_;
  ExprBuilder& build_;
  const OpSchema& schema_;
  Span span_;
  LocalId node_;
  LocalId count_;
  std::vector<Step> steps_;

  int64_t operandCount_ = 0;
  std::vector<Name> attributes_;
  bool takesAllOperands_ = false;
  bool takesAllAttributes_ = false;
};

} // namespace rulec::check
