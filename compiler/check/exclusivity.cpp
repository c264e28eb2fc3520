#include "compiler/check/exclusivity.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

using Locals = llvm::DenseSet<LocalId>;

/// Adds the locals whose values can end up in `expr`. In `x.shape` the value of `x` ends at a list of dims.
void addSources(const Expr& expr, Locals& sources) {
  if (!expr.type.mentions(Type::Value) && !expr.type.is(Type::Graph) && !expr.type.is(Type::Unit))
    return;
  if (expr.kind == Expr::Local)
    sources.insert(expr.local);
  for (const Expr& operand : expr.operands)
    addSources(operand, sources);
}

Locals keptLocals(const Rule& rule, llvm::ArrayRef<std::pair<LocalId, LocalId>> replacements) {
  Locals kept(llvm::from_range, llvm::make_second_range(replacements));
  for (const Step& step : llvm::reverse(rule.body))
    if (step.local && kept.contains(*step.local))
      addSources(step.value, kept);
  return kept;
}

Expr isReadOnlyBy(Expr values, const Expr& matched, ExprBuilder& build) {
  const Span span = values.span;
  if (values.type.is(Type::Optional))
    return either(build.call(Instruction::IsNone, {values}, span),
                  isReadOnlyBy(build.call(Instruction::Unwrap, {values}, span), matched, build));
  const Instruction test =
      values.type.is(Type::List) ? Instruction::AreReadOnlyBy : Instruction::IsReadOnlyBy;
  return build.call(test, exprs(std::move(values), matched), span);
}

} // namespace

void addExclusivityTests(Rule& rule, llvm::ArrayRef<std::pair<LocalId, LocalId>> replacements,
                         ExprBuilder& build) {
  const Locals keptByName = keptLocals(rule, replacements);
  for (Variant& variant : rule.variants) {
    Locals kept;
    for (const LocalId local : keptByName)
      kept.insert(variant.resolve(local));
    auto isReplaced = [&](LocalId local) {
      return llvm::any_of(llvm::make_first_range(replacements),
                          [&](LocalId old) { return variant.resolve(old) == local; });
    };

    for (const EachPattern& each : variant.eachPatterns)
      if (!each.readers)
        variant.steps.push_back({Purpose::Exclusivity, std::nullopt,
                                 isReadOnlyBy(build.read(each.innerResults, each.span),
                                              build.read(rule.matched, each.span), build)});
    // Readers come first, so it is known by then whether one that stays reads the op.
    for (const OpPattern& op : variant.ops) {
      const bool stays =
          llvm::any_of(op.results, [&](const Slot& result) { return kept.contains(result.local); });
      if (stays)
        for (const Slot& operand : op.operands)
          kept.insert(operand.local);
      if (stays || op.isShared)
        continue;
      for (const Slot& result : op.results)
        if (variant.reads(result.local) && !isReplaced(result.local))
          variant.steps.push_back({Purpose::Exclusivity, std::nullopt,
                                   isReadOnlyBy(build.read(result.local, result.span),
                                                build.read(rule.matched, result.span), build)});
    }
  }
}

} // namespace rulec::check
