// Matches a pattern against each of many values, and gathers what it binds into lists.
#pragma once

#include "compiler/plan/lower_expression.h"

namespace rulec::plan {

/// Binds the lists that `each`, a part of `variant`, gathers from the values of its star.
void lowerStar(const check::EachPattern& each, const check::Variant& variant, FunctionBuilder& builder,
               ExpressionLowering& locals);
/// Likewise for readers, once all ops of the variant are placed. Returns their results.
Operand lowerReaders(const check::EachPattern& each, const check::Variant& variant, FunctionBuilder& builder,
                     ExpressionLowering& locals);

} // namespace rulec::plan
