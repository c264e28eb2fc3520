// Evaluates checked expressions as they stand, without a plan.
#pragma once

#include "compiler/check/program.h"

namespace rulec::property {

class TreeWalk {
public:
  TreeWalk(MatchContext& context, const check::Variant& variant) : context_(context), variant_(variant) {}

  void bind(check::LocalId local, Word value) { locals_[variant_.resolve(local)] = value; }

  Word valueOf(check::LocalId local) const { return locals_.at(variant_.resolve(local)); }
  /// Whether every local that `expr` reads, and does not bind itself, has a value.
  bool hasAllThatIsRead(const check::Expr& expr) const;

  /// Runs the steps in turn. False as soon as one declines or does not hold.
  bool run(llvm::ArrayRef<check::Step> steps);

private:
  /// What the nearest `Collect`, `Any` or `First` has been handed.
  struct Yielded {
    check::Expr::Kind receiver = check::Expr::Collect;
    std::vector<Word> words;

    bool hasStopped() const {
      return !words.empty() && (receiver == check::Expr::First ||
                                (receiver == check::Expr::Any && fromWord<bool>(words.back())));
    }
  };

  /// Nothing if the expression declines.
  std::optional<Word> evaluate(const check::Expr& expr, Yielded& yielded);
  Word constant(const check::Expr& expr);
  std::optional<Word> call(const check::Expr& expr, Yielded& yielded);
  std::optional<Word> gather(const check::Expr& expr);

  MatchContext& context_;
  const check::Variant& variant_;
  llvm::DenseMap<check::LocalId, Word> locals_;
};

} // namespace rulec::property
