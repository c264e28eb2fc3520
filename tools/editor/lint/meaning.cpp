#include "tools/editor/lint/meaning.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rulec::lint {

using check::Expr;

Meaning Meanings::ofLocal(check::LocalId local, const Scope& scope) {
  const auto known = scope.locals.find(scope.resolve(local));
  return known != scope.locals.end() ? known->second : intern(fmt::format("local {}", scope.resolve(local)));
}

Meaning Meanings::of(const Expr& expr, Scope& scope) {
  if (expr.kind == Expr::Local)
    return ofLocal(expr.local, scope);
  if (expr.kind == Expr::Let) {
    const Meaning value = of(expr.operands[0], scope);
    scope.locals[expr.local] = value;
    return expr.operands.size() > 1 ? of(expr.operands[1], scope) : value;
  }
  // Variables that start alike may still part.
  if (expr.kind == Expr::Copy)
    return intern(fmt::format("variable {}", fmt::ptr(&expr)));
  const llvm::SaveAndRestore depth(loopDepth_, loopDepth_ + (expr.kind == Expr::For ? 1 : 0));
  if (expr.kind == Expr::For)
    scope.locals[expr.local] = intern(fmt::format("element {}", loopDepth_));

  std::string key =
      fmt::format("{} {} {} {} {}", static_cast<int>(expr.kind), expr.type, fmt::ptr(expr.primitive),
                  fmt::ptr(expr.function), static_cast<uint64_t>(expr.word));
  for (const Expr& operand : expr.operands)
    key += fmt::format(" {}", of(operand, scope));
  const Meaning meaning = intern(key + ":" + expr.text);
  scope.evaluated.insert(meaning);
  return meaning;
}

llvm::DenseSet<Meaning> Meanings::ofConditions(llvm::ArrayRef<check::Step> steps,
                                               llvm::ArrayRef<check::Step> guards, Scope& scope) {
  llvm::DenseSet<Meaning> conditions;
  for (const check::Step& step : llvm::concat<const check::Step>(steps, guards)) {
    if (step.local) {
      const Meaning value = of(step.value, scope);
      scope.locals.try_emplace(scope.resolve(*step.local), value);
    } else {
      forEachConjunct(step.value, [&](const Expr& part) { conditions.insert(of(part, scope)); });
    }
  }
  return conditions;
}

void forEachConjunct(const Expr& condition, llvm::function_ref<void(const Expr&)> visit) {
  const bool isConjunction = condition.kind == Expr::If && condition.operands[2].kind == Expr::Constant &&
                             condition.operands[2].word == toWord(false);
  if (!isConjunction)
    return visit(condition);
  forEachConjunct(condition.operands[0], visit);
  forEachConjunct(condition.operands[1], visit);
}

} // namespace rulec::lint
