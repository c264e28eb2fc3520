// Whether two constants or attributes are the same, but for the rounding of floats.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::comparison {

/// How far two floats may be apart, in units in the last place of their dtype.
inline constexpr int maxUlps = 4;

/// Nothing if they agree; else what is found and what was expected, as in `is f32[2], not f32[3]`.
std::optional<std::string> tensorDifference(const Tensor& expected, const Tensor& actual);

/// For two words of any kind that holds no graph.
bool argumentsAgree(ArgumentKind kind, Word expected, Word actual);

} // namespace rulec::comparison
