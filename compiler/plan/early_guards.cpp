#include "compiler/plan/early_guards.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::plan {
namespace {

using check::Expr;
using check::LocalId;

/// An earlier guard may be there to keep a later one from a host function, or from a huge list or tensor. So
/// of the costly primitives, only those run early that go once over a list which exists.
bool isQuickCall(const Expr& call) {
  using enum Instruction;
  return call.primitive->cost == Primitive::Cost::Cheap ||
         (!call.type.is(check::Type::Tensor) &&
          llvm::is_contained({Slice, Zip, Enumerate, Index, Sum, Product, Min, Max, FromFront, CumSum},
                             call.primitive->instruction));
}

/// The locals that have a value at some point of a pattern.
class Availability {
public:
  explicit Availability(const ExpressionLowering& locals) : locals_(locals) {}

  void add(LocalId local) { added_.insert(local); }

  /// `inside` has those that the expressions around `expr` bind.
  bool covers(const Expr& expr, llvm::SmallDenseSet<LocalId>& inside) const {
    if (expr.kind == Expr::Local)
      return inside.contains(expr.local) || added_.contains(expr.local) || locals_.find(expr.local);
    if (expr.kind == Expr::Let || expr.kind == Expr::For)
      inside.insert(expr.local);
    return locals_.measuresUnlistedStar(expr) ||
           llvm::all_of(expr.operands, [&](const Expr& operand) { return covers(operand, inside); });
  }

private:
  const ExpressionLowering& locals_;
  llvm::DenseSet<LocalId> added_;
};

} // namespace

EarlyGuards::EarlyGuards(const check::Rule& rule) {
  for (const check::Step& step : rule.body) {
    if (step.local)
      add({step.purpose, {}, &step.value, step.local, true, {}});
    else
      split({step.purpose, {}, &step.value, std::nullopt, true, {}});
  }
}

/// Cuts only where each piece is necessary for the whole: `a and b` that must hold, or `a or b` that must
/// not. The outcome is carried down through `not`, so no expression has to be rebuilt.
void EarlyGuards::split(Part part) {
  const Expr& condition = *part.value;
  const llvm::ArrayRef<Expr> operands = condition.operands;
  const Span blamed = textToBlame(condition, part.outcome, part.blamed);
  const auto splitInner = [&](const Expr& inner, bool outcome) {
    split({part.purpose, part.bindings, &inner, std::nullopt, outcome, blamed});
  };
  if (condition.calls(Instruction::Not))
    return splitInner(operands[0], !part.outcome);
  if (const std::optional<bool> taken = onlyBranchFor(condition, part.outcome)) {
    splitInner(operands[0], *taken);
    return splitInner(operands[*taken ? 1 : 2], part.outcome);
  }
  // `all(test(x) for x in [a, b, c])` is one test for each.
  if (condition.kind == Expr::Any && !part.outcome && operands[0].kind == Expr::For) {
    const Expr& loop = operands[0];
    const llvm::ArrayRef<Expr> yields = loop.operands[0].yieldsOfLiteral().value_or(llvm::ArrayRef<Expr>());
    if (!yields.empty() && loop.operands[1].kind == Expr::Yield) {
      part.bindings.emplace_back(loop.local, nullptr);
      for (const Expr& yield : yields) {
        part.bindings.back().second = &yield.operands.front();
        splitInner(loop.operands[1].operands[0], false);
      }
      return;
    }
  }
  add(std::move(part));
}

/// Dropping a part is always safe. If it is a `let`, its name never becomes available, which drops its
/// readers too.
void EarlyGuards::add(Part part) {
  if (isQuick(*part.value) &&
      llvm::all_of(part.bindings, [&](const auto& binding) { return isQuick(*binding.second); }))
    parts_.push_back(std::move(part));
}

/// Effects are never quick, so nothing is built early. A helper is judged once, since calls can multiply from
/// one level to the next.
bool EarlyGuards::isQuick(const Expr& expr) {
  if (expr.kind == Expr::Call && !isQuickCall(expr))
    return false;
  if (expr.kind == Expr::Invoke) {
    if (!quickFunctions_.contains(expr.function)) {
      const bool verdict = isQuick(expr.function->body);
      quickFunctions_[expr.function] = verdict;
    }
    if (!quickFunctions_[expr.function])
      return false;
  }
  return llvm::all_of(expr.operands, [&](const Expr& operand) { return isQuick(operand); });
}

/// One pass is enough, since a `let` comes before all that reads it.
std::vector<const EarlyGuards::Part*> EarlyGuards::readyWith(const ExpressionLowering& locals) const {
  Availability available(locals);
  std::vector<const Part*> ready;
  for (const Part& part : parts_) {
    llvm::SmallDenseSet<LocalId> inside(llvm::from_range, llvm::make_first_range(part.bindings));
    const auto isCovered = [&](const Expr* expr) { return available.covers(*expr, inside); };
    if (!isCovered(part.value) || !llvm::all_of(llvm::make_second_range(part.bindings), isCovered))
      continue;
    ready.push_back(&part);
    if (part.local)
      available.add(*part.local);
  }
  // A `let` is evaluated early only for the sake of a condition after it.
  while (!ready.empty() && ready.back()->local)
    ready.pop_back();
  return ready;
}

void EarlyGuards::lower(llvm::ArrayRef<const Part*> parts, FunctionBuilder& builder,
                        ExpressionLowering locals) {
  for (const Part* part : parts) {
    const auto purpose = builder.serve(part->purpose);
    for (const auto& [local, value] : part->bindings)
      locals.bind(local, locals.lower(*value));
    if (part->local)
      locals.bind(*part->local, locals.lower(*part->value));
    else
      locals.require(*part->value, part->outcome, part->blamed);
  }
}

} // namespace rulec::plan
