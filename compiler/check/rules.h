#pragma once

#include "compiler/check/checker.h"

namespace rulec::check {

/// Nothing if the rule has an error. The caller sets its pass.
std::optional<Rule> checkRule(Checker& checker, const ast::File& file, const ast::Rule& syntax);

/// A rule that only matches, and so has no `after`. Its body reads every name that the pattern binds, and
/// inner results may have other readers.
std::optional<Rule> checkQuery(Checker& checker, const ast::File& file, const ast::Rule& syntax);

} // namespace rulec::check
