// The guards of a rule, cut into the smallest parts that can be tested before its whole pattern has matched.
//
// A part that is false or declines rules the match out wherever it is tested, so testing it early changes
// only the time. The rule still tests all its guards in the end, in the order written.
//
// Cutting matters since a guard is ready only once all its names are bound. `a.rank == 2 and b.rank == 2` can
// reject a choice of `a` before `b` is searched for, but only as two parts. The parts are worked out once for
// a rule; each place that takes a shortcut then asks which of them are ready there.
#pragma once

#include "compiler/plan/lower_expression.h"

namespace rulec::plan {

class EarlyGuards {
public:
  /// A `let`, or a condition.
  struct Part {
    Purpose purpose = Purpose::Guard;
    /// What the expressions around it have bound, outermost first.
    std::vector<std::pair<check::LocalId, const check::Expr*>> bindings;
    const check::Expr* value = nullptr;
    std::optional<check::LocalId> local;
    /// What a condition must be.
    bool outcome = true;
    /// The `textToBlame` of the condition that it was cut from.
    Span blamed;
  };

  explicit EarlyGuards(const check::Rule& rule);

  /// The parts that read nothing beyond `locals`; none if no condition is among them.
  std::vector<const Part*> readyWith(const ExpressionLowering& locals) const;
  /// Works on a copy of the locals, since what it binds may lie in a block that ends.
  static void lower(llvm::ArrayRef<const Part*> parts, FunctionBuilder& builder, ExpressionLowering locals);

private:
  void split(Part part);
  void add(Part part);
  bool isQuick(const check::Expr& expr);

  std::vector<Part> parts_;
  llvm::DenseMap<const check::Function*, bool> quickFunctions_;
};

} // namespace rulec::plan
