#pragma once

#include "compiler/check/type.h"
#include "runtime/ir/model.h"

namespace rulec::probe {

/// Whether `spellWord` has anything to say about words of that type.
bool isVisible(const check::Type& type);

/// A value of the rule language, briefly and on one line. An edge of the graph is given with its type.
std::string spellWord(const check::Type& type, Word word, const Model& model);

} // namespace rulec::probe
