#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Nothing if the rule has an error. The caller sets its pass.
std::optional<Rule> checkRule(Checker& checker, const ast::File& file, const ast::Rule& syntax);

} // namespace rulec::check
