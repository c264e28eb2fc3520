#pragma once

#include "compiler/plan/function_builder.h"

#include <functional>

namespace rulec::plan {

/// The index in the plan of each `fn`.
using FunctionIndices = llvm::DenseMap<const check::Function*, unsigned>;

/// If only one branch of an `If` can give `outcome`, what its condition must be: `a and b`, `not (a or b)`.
std::optional<bool> onlyBranchFor(const check::Expr& expr, bool outcome);

/// The text that is false if `condition` misses `outcome`: its own where it has such a text, or else
/// `enclosing`, which is that of the condition around it. In `not (a or b)` it is the whole for both `a` and
/// `b`.
Span textToBlame(const check::Expr& condition, bool outcome, Span enclosing);

/// Turns checked expressions into statements.
class ExpressionLowering {
public:
  /// `variant` is the pattern whose aliases apply, if any.
  ExpressionLowering(const check::Program& program, const FunctionIndices& functions,
                     FunctionBuilder& builder, const check::Variant* variant = nullptr)
      : program_(program), functions_(functions), builder_(builder), variant_(variant) {}

  /// For a pattern inside this one, which has locals of its own.
  ExpressionLowering nested(const check::Variant& variant) const {
    return {program_, functions_, builder_, &variant};
  }
  const Type& typeOf(check::LocalId local) const { return program_.locals[local].type; }

  void bind(check::LocalId local, Operand value);
  /// Null if it is not bound yet.
  const Operand* find(check::LocalId local) const;

  /// Lets `len` measure a star whose values have yet to be listed.
  void bindLength(check::LocalId star, std::function<Operand()> measure);
  bool measuresUnlistedStar(const check::Expr& expr) const;

  Operand lower(const check::Expr& expr);
  /// Declines unless the condition has that outcome. What `and` joins becomes tests of their own, and a
  /// comparison with a constant an `Expect`, since that is what decision trees can share.
  /// `blamed` is the `textToBlame` of the condition around it, if any.
  void require(const check::Expr& condition, bool outcome = true, Span blamed = {});

private:
  using Sink = llvm::function_ref<void(const check::Expr&)>;

  check::LocalId resolve(check::LocalId local) const { return variant_ ? variant_->resolve(local) : local; }
  std::vector<Operand> lowerAll(llvm::ArrayRef<check::Expr> exprs);
  Operand lowerIf(const check::Expr& expr);
  Operand lowerCollect(const check::Expr& expr);
  Operand lowerAny(const check::Expr& expr);
  Operand lowerFirst(const check::Expr& expr);
  void lowerYielding(const check::Expr& body, Sink sink);

  const check::Program& program_;
  const FunctionIndices& functions_;
  FunctionBuilder& builder_;
  const check::Variant* variant_;
  llvm::DenseMap<check::LocalId, Operand> locals_;
  llvm::DenseMap<check::LocalId, std::function<Operand()>> lengths_;
  /// What `Yield` hands its operand to.
  Sink sink_;
};

} // namespace rulec::plan
