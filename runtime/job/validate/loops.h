#pragma once

#include "runtime/ir/model.h"

namespace rulec::validate {

/// Makes a run fail once a loop without a count has taken very many turns. Made-up inputs, or a wrong
/// rewrite, may keep its condition true for ever.
void guardLoops(Model& model);

} // namespace rulec::validate
