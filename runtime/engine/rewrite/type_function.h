// Lets inference run the code that a back end has made of the result type of an `op` item.
#pragma once

#include "runtime/ir/schema.h"

namespace rulec {

class MatchContext;

using TypeCode = std::function<std::optional<List<const Type*>>(MatchContext& cx, Node* node, int64_t count)>;

/// Each call gets a context of its own, since it may come in the midst of an attempt, or outside any run.
ResultSchema::TypeFunction asTypeFunction(TypeCode code);

} // namespace rulec
