#pragma once

#include "compiler/plan/lower_expression.h"

namespace rulec::plan {

/// Emits the code that matches `variant` of `rule` with `root` as its op number `anchor`. What is emitted
/// next runs once for each way to match, with the rule's locals bound in `locals`.
void lowerPattern(const check::Rule& rule, const check::Variant& variant, unsigned anchor,
                  const Operand& root, FunctionBuilder& builder, ExpressionLowering& locals);

} // namespace rulec::plan
