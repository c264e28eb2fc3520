#pragma once

#include "compiler/plan/early_guards.h"

namespace rulec::plan {

/// What all the ways to match one rule share.
struct Shortcuts {
  EarlyGuards guards;
  int64_t probeCount = 0;
};

/// Emits the code that matches `variant` of `rule` with `root` as its op number `anchor`. What is emitted
/// next runs once for each way to match, with the rule's locals bound in `locals`.
void lowerPattern(const check::Rule& rule, Shortcuts& shortcuts, const check::Variant& variant,
                  unsigned anchor, const Operand& root, FunctionBuilder& builder, ExpressionLowering& locals);

/// Likewise for a variant of an `EachPattern`, and one element.
void lowerElementPattern(const check::Variant& variant, const Operand& element, FunctionBuilder& builder,
                         ExpressionLowering& locals);

} // namespace rulec::plan
